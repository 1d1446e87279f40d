"""What the benchmarks share: the public data, timing, and peak memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

DATA = Path(os.environ.get("MALMOI_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
# Builds are kept here between runs, so that a benchmark of a later stage does not wait for Kiwi again.
WORK = Path(os.environ.get("MALMOI_WORK", Path(tempfile.gettempdir()) / "malmoi-benchmarks"))


def timed(function, *args, **kwargs):
    """Seconds and result."""
    started = time.perf_counter()
    result = function(*args, **kwargs)
    return time.perf_counter() - started, result


def run_python(*arguments):
    """Gives the seconds, the peak MB of its processes together, and the lines of its output."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as log:
        process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=output, stderr=log)
        while process.returncode is None:
            with suppress(psutil.Error):
                peak = max(
                    peak,
                    sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]),
                )
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.05)
        seconds = time.perf_counter() - started
        output.seek(0), log.seek(0)
        if process.returncode:
            raise SystemExit(
                f"{arguments} ended with status {process.returncode}: {log.read().decode()}"
            )
        return seconds, peak / 1e6, output.readlines()


def shared_memory(process):
    """MB of a process and its children. A page that they share is divided among them."""
    return sum(each.memory_full_info().pss for each in [process, *process.children()]) / 1e6


def run_malmoi(*arguments):
    """The same for a command with --json, and its last object."""
    seconds, peak, lines = run_python("-m", "malmoi", *arguments, "--json")
    return seconds, peak, json.loads(lines[-1])


def report(name, seconds, peak, summary):
    print(f"{name}: {seconds:.1f} s, peak {peak:,.0f} MB, {summary['analyzed']:,} texts analysed")
    print(
        "  "
        + ", ".join(
            f"{stage} {result['seconds']:.1f}" for stage, result in summary["stages"].items()
        ),
        flush=True,
    )
    return seconds
