"""Shows how far a run has come: a bar on a terminal, plain lines elsewhere."""

import sys
import time
from collections.abc import Sequence
from typing import Self

from ..store.records import Case, Key
from . import terminal, text

REDRAW_EVERY = 0.25


class Display:
    """Draws only when the runner calls it. A thread of its own would run beside the samples."""

    def __init__(self, shown: bool, notes: Sequence[str]) -> None:
        self.shown, self.notes = shown, notes
        self.efforts: dict[Key, float] = {}
        self.done: list[Key] = []
        self.started = self.drawn = time.monotonic()
        self.end: float | None = None
        self.bar = None
        if shown and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn

            words = TextColumn("{task.description}", markup=False)
            self.bar = Progress(BarColumn(20), words, console=Console(stderr=True), auto_refresh=False, transient=True)
            self.task = self.bar.add_task("", total=1)

    def __enter__(self) -> Self:
        if self.shown and self.notes:
            print(terminal.paragraphs(self.notes), flush=True)
        if self.bar:
            self.bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.bar:
            self.bar.stop()

    def start(self, efforts: dict[Key, float]) -> None:
        self.efforts = efforts

    def tick(self) -> None:
        if self.bar and time.monotonic() > self.drawn + REDRAW_EVERY:
            self.drawn = time.monotonic()
            key = next(key for key in self.efforts if key not in self.done)
            share = (self.drawn - self.started) / (self.end - self.started) if self.end else 0
            self.bar.update(self.task, completed=min(share, 0.99), description=self._line(key, 1), refresh=True)

    def finished(self, case: Case) -> None:
        self.done.append(case.key)
        now = time.monotonic()
        if len(self.done) == 1:  # the first case also pays for the imports, so it sets no pace
            self.paced = now
        else:
            pace = (now - self.paced) / sum(self.efforts[key] for key in self.done[1:])
            self.end = now + pace * sum(effort for key, effort in self.efforts.items() if key not in self.done)
        if self.shown and not self.bar:
            print(self._line(case.key), file=sys.stderr, flush=True)

    def _line(self, key: Key, running: int = 0) -> str:
        line = f"[{len(self.done) + running}/{len(self.efforts)}] {text.dataset(key)}, {text.shape(key)}"
        if self.end and len(self.done) < len(self.efforts):
            minutes, seconds = divmod(max(round(self.end - time.monotonic()), 1), 60)
            line += f", about {minutes}:{seconds:02} left"
        return text.printable(line)
