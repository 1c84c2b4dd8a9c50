"""Progress and early notes, on standard error."""

import shutil
import sys
import time
from datetime import timedelta
from typing import Self

from ..core.listener import Listener

_LOG_EVERY_SECONDS, _DRAW_EVERY_SECONDS = 30, 0.1
_BAR_WIDTH = 24


class TerminalListener(Listener):
    """A bar with the time left. Where standard error is a log and not a terminal, a line now and then."""

    def __init__(self) -> None:
        self.said: set[str] = set()
        self._task: str | None = None
        self._began = self._due = 0.0
        self._resumed = self._drawn = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._draw("")

    def note(self, text: str) -> None:
        self.said.add(text)
        self._draw("")
        print(text, file=sys.stderr, flush=True)

    def progress(self, task: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if is_new := task != self._task:
            self._task, self._began, self._resumed = task, now, done
        elif now < self._due:
            return
        status = f"{done:,}/{total:,}" if total else f"{done:,}"
        if total and self._resumed < done < total:
            left = (now - self._began) * (total - done) / (done - self._resumed)
            status += f", {timedelta(seconds=round(left))} left"
        if sys.stderr.isatty():
            self._due = now + _DRAW_EVERY_SECONDS
            bar = f"[{'#' * (_BAR_WIDTH * done // total):-<{_BAR_WIDTH}}] " if total else ""
            self._draw(f"{bar}{status}  {task}")
        else:
            # The second line comes soon, so that a log shows the time left early.
            self._due = now + (2 if is_new else _LOG_EVERY_SECONDS)
            print(f"{task}: {status}", file=sys.stderr, flush=True)

    def _draw(self, line: str) -> None:
        """Replace the terminal's last line."""
        if line or self._drawn:
            line = line[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line:{self._drawn}}\r", end="", file=sys.stderr, flush=True)
            self._drawn = len(line)
