"""Running the command line: exit codes, and errors as one message each."""

import contextlib
import gc
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import NoReturn

import click

from ..core.errors import PmpslError
from .commands import app

FAILED, INTERRUPTED, READER_GONE = 2, 130, 141
_WITH_MODELS = {"predict", "train", "evaluate", "meka", "demo", "reproduce", "export", "text", "doctor"}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command in this process. It gives 0, 1 if ``compare`` finds a difference, or 2 on an error."""
    try:
        code = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()  # what cannot be written must fail here, while the exit code can still say so
        return code
    except KeyboardInterrupt:
        return _say("Stopped. The same command resumes a run from its finished folds.", INTERRUPTED)
    except BrokenPipeError:
        return READER_GONE
    except PmpslError as error:
        return _say(f"pmpsl: error: {error}")
    except OSError as error:
        return _say(f"pmpsl: error: {error.filename or 'output'}: {error.strerror or error}")
    except MemoryError:
        return _say("pmpsl: error: out of memory: use fewer --jobs, or a smaller input")


def _dispatch(words: list[str]) -> int:
    try:
        with app.make_context("pmpsl", words) as context:
            app.invoke(context)
    except click.exceptions.Exit as end:
        return end.exit_code
    except click.ClickException as error:
        error.show()
        return FAILED
    return 0


def _say(message: str, code: int = FAILED) -> int:
    with contextlib.suppress(OSError):
        print(message, file=sys.stderr, flush=True)
    return code


def _import_scikit_learn_lightly() -> None:
    """Its base classes import scipy.stats and pandas without using them, which would double a small
    run's time. Whatever needs those later imports them as usual."""
    if {"scipy.stats", "pandas"} & sys.modules.keys():
        return
    import scipy  # noqa: F401

    sys.modules.update({"scipy.stats": ModuleType("scipy.stats"), "pandas": None})  # type: ignore[dict-item]
    with contextlib.suppress(ImportError, AttributeError):  # a release that does use them
        import sklearn.base  # noqa: F401
    del sys.modules["scipy.stats"], sys.modules["pandas"]


def run() -> NoReturn:
    """The program's entry point."""
    # The runner already keeps every core busy, and threads within BLAS would only fight it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # imports and readers make many objects that live on, and few cycles
    if sys.argv[1:2] == ["predict"]:
        gc.disable()  # its cycles are the same few for any query
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    if _WITH_MODELS & set(sys.argv[1:2]) and not {"-h", "--help"} & set(sys.argv):
        _import_scikit_learn_lightly()
    code = main()
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    # A normal exit would tear Python down under the JVM's threads, and under any fits that were abandoned.
    os._exit(code)
