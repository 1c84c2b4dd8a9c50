"""Progress and early notes, on standard error."""

import sys
import time
from datetime import timedelta
from typing import Any, Self

from ..core.listener import Listener

_LOG_EVERY_SECONDS = 30


class TerminalListener(Listener):
    """A bar with the time left. Where standard error is a log and not a terminal, a line now and then."""

    def __init__(self) -> None:
        self.said: set[str] = set()
        self._bar: Any = None
        self._task: str | None = None
        self._began = self._logged = 0.0
        self._resumed = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def note(self, text: str) -> None:
        self.said.add(text)
        print(text, file=sys.stderr, flush=True)

    def progress(self, task: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if is_new := task != self._task:
            self._task, self._began, self._resumed = task, now, done
        status = f"{done:,}" if total is None else f"{done:,}/{total:,}"
        if total is not None and self._resumed < done < total:
            left = (now - self._began) * (total - done) / (done - self._resumed)
            status += f", {timedelta(seconds=round(left))} left"
        if sys.stderr.isatty():
            self._draw(task, done, total, status, is_new)
        elif is_new or now - self._logged > _LOG_EVERY_SECONDS:
            # The second line comes soon, so that a log shows the time left early.
            self._logged = now - _LOG_EVERY_SECONDS + 2 if is_new else now
            print(f"{task}: {status}", file=sys.stderr, flush=True)

    def _draw(self, task: str, done: int, total: int | None, status: str, is_new: bool) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

            name, figures = (
                TextColumn("{task.description}", markup=False),
                TextColumn("{task.fields[status]}"),
            )
            self._bar = Progress(
                SpinnerColumn(), name, BarColumn(), figures, console=Console(stderr=True), transient=True
            )
            self._bar.add_task(task, status="")
            self._bar.start()
        only = self._bar.task_ids[0]
        if is_new:
            self._bar.reset(only, description=task, status=status)
        self._bar.update(only, completed=done, total=total, status=status)
