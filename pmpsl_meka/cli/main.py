"""Running the command line: exit codes, and errors as one message each."""

import contextlib
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..core.errors import PmpslError
from .commands import app

FAILED, INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command in this process. It gives 0, 1 if ``compare`` finds a difference, or 2 on an error."""
    try:
        app(None if argv is None else list(argv), prog_name="pmpsl")
    except SystemExit as end:
        if end.code == INTERRUPTED:
            print("Stopped. The same command resumes a run from its finished folds.", file=sys.stderr)
        return int(end.code or 0)
    except PmpslError as error:
        print(f"pmpsl: error: {error}", file=sys.stderr)
    except OSError as error:
        print(f"pmpsl: error: {error.filename or 'output'}: {error.strerror or error}", file=sys.stderr)
    except MemoryError:
        print("pmpsl: error: out of memory: use fewer --jobs, or a smaller input", file=sys.stderr)
    return FAILED


def run() -> NoReturn:
    """The program's entry point."""
    # The runner already keeps every core busy, and threads within BLAS would only fight it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    code = main()
    with contextlib.suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    # A normal exit would tear Python down under the JVM's threads, and under any fits that were abandoned.
    os._exit(code)
