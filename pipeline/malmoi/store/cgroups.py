"""The limits that Linux puts on this process: those of its own control group, and of every one above it.

A container and a systemd unit with `MemoryMax=` or `CPUQuota=` both work that way.
"""

import math
from collections.abc import Iterator
from pathlib import Path

OWN_GROUPS = Path("/proc/self/cgroup")
ROOT = Path("/sys/fs/cgroup")


def memory_limit() -> float:
    """In bytes, or infinite."""
    names = ("memory.max", "memory.high", "memory.limit_in_bytes")
    limits = [_numbers(folder / name) for folder in _folders("memory") for name in names]
    return min((limit[0] for limit in limits if limit), default=math.inf)


def cpu_limit() -> float:
    """In cores, or infinite."""
    limits = [math.inf]
    for folder in _folders("cpu"):
        of_version_1 = _numbers(folder / "cpu.cfs_quota_us") + _numbers(
            folder / "cpu.cfs_period_us"
        )
        match _numbers(folder / "cpu.max") or of_version_1:
            case [quota, period]:
                limits.append(quota / period)
    return min(limits)


def _folders(controller: str) -> Iterator[Path]:
    """A container may see only the last of them, under the root's name."""
    for line in _text(OWN_GROUPS).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # version 2 names none
            own = Path(group.lstrip("/"))
            yield from (ROOT / controllers / each for each in (own, *own.parents))


def _numbers(path: Path) -> list[int]:
    """Without `max` and -1, which mean that there is no limit."""
    return [int(word) for word in _text(path).split() if word.isdigit()]


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
