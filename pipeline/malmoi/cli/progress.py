"""Shows a running build on standard error: a bar on a terminal, plain lines under cron."""

import sys
import time

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TimeRemainingColumn

from malmoi.cli.output import printable
from malmoi.store.progress import StageResult, Watcher

_SECONDS_BETWEEN_LINES = 10


class LogLines(Watcher):
    def __init__(self) -> None:
        self._started: dict[str, float] = {}
        self._last_line: dict[str, float] = {}

    def started(self, stage: str) -> None:
        self._started[stage] = self._last_line[stage] = time.monotonic()

    def progressed(self, stage: str, done: float, total: float) -> None:
        now = time.monotonic()
        if 0 < done < total and now - self._last_line[stage] >= _SECONDS_BETWEEN_LINES:
            self._last_line[stage] = now
            elapsed = now - self._started[stage]
            remaining = elapsed * (total / done - 1)
            self._say(f"{stage:<10} {done / total:.0%}, about {remaining:,.0f} s left")

    def finished(self, stage: str, result: StageResult) -> None:
        line = f"{stage:<10} {result.state}"
        if result.state == "built":
            line += f" in {result.seconds:,.1f} s"
        if result.reason:
            line += f": {result.reason}"
        self._say(line)
        for note in result.notes:
            self._say(f"{'':<10} {note}")

    def warned(self, message: str) -> None:
        self._say(message)

    def close(self) -> None:
        """Called when the build ends, however it ends."""

    def _say(self, line: str) -> None:
        print(time.strftime("%Y-%m-%d %H:%M:%S"), printable(line), file=sys.stderr, flush=True)


class Bar(LogLines):
    """One for each running stage."""

    def __init__(self) -> None:
        self._bars = Progress(
            "{task.description:<10}",
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(compact=True),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._tasks: dict[str, TaskID] = {}

    def started(self, stage: str) -> None:
        self._tasks[stage] = self._bars.add_task(stage, total=None)
        self._bars.start()

    def progressed(self, stage: str, done: float, total: float) -> None:
        self._bars.update(self._tasks[stage], completed=done, total=total)

    def finished(self, stage: str, result: StageResult) -> None:
        if stage in self._tasks:
            self._bars.remove_task(self._tasks.pop(stage))
        super().finished(stage, result)

    def close(self) -> None:
        self._bars.stop()

    def _say(self, line: str) -> None:
        self._bars.console.out(printable(line), highlight=False)
