"""What a running build tells whoever watches it. The library never prints."""

import logging
from dataclasses import dataclass
from typing import Literal

logger = logging.getLogger("malmoi")


@dataclass(frozen=True)
class StageResult:
    state: Literal["built", "reused", "skipped"]
    seconds: float
    reason: str | None = None  # why it was skipped
    notes: tuple[str, ...] = ()


class Watcher:
    """Writes to the `malmoi` logger. Subclass it to show progress another way."""

    def started(self, stage: str) -> None:
        logger.info("%s: started", stage)

    def progressed(self, stage: str, done: float, total: float) -> None:
        logger.debug("%s: %d of %d", stage, done, total)

    def finished(self, stage: str, result: StageResult) -> None:
        summary = " ".join([result.state, result.reason or "", *result.notes])
        logger.info("%s: %s", stage, summary)

    def warned(self, message: str) -> None:
        logger.warning("%s", message)
