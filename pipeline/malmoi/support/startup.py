"""Tunes a process that is malmoi's own. The library never calls this."""

import atexit
import gc


def collect_rarely() -> None:
    """Looking for cycles among the libraries' objects slows the start and the exit."""
    gc.set_threshold(100_000, 50, 1000)
    atexit.register(gc.freeze)
