"""Runs the analyser in a child process, so that a crash in Kiwi's native code does not end the build.

The child is a fresh interpreter: Kiwi hangs after a fork, and `multiprocessing` would run the user's script again.
It ends when its pipe closes, so it never outlives a killed build by more than one batch.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress

import pyarrow as pa

from malmoi.errors import InputError
from malmoi.korean.analyzer import Analyzer, Morphemes
from malmoi.support.arrays import CODED

# The columns of `Morphemes`, as they are cached.
FIELDS = {
    "sentence": pa.int32(),
    "form": CODED,
    "tag": CODED,
    "start": pa.int32(),
    "length": pa.int32(),
    "space": pa.bool_(),
    "score": pa.int8(),
    "oov": pa.bool_(),
}


class WorkerDied(Exception):
    """The message tells how."""


class Worker:
    def __init__(self, analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        self._process: subprocess.Popen[bytes] | None = None

    def analyze(self, texts: list[str]) -> pa.Table:
        """One row per text, with a list per field. After a death, the next call starts a new process."""
        if self._process is None:
            self._process = _start_process()
        process = self._process
        assert process.stdin and process.stdout
        try:
            pickle.dump((self.analyzer, texts), process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.stop()
            raise WorkerDied(f"exit status {process.returncode}") from None
        if isinstance(reply, InputError):
            raise reply
        return reply

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError), process:  # closes the pipes, and waits
                pass


def _start_process() -> subprocess.Popen[bytes]:
    python_path = os.pathsep.join(filter(None, sys.path))  # the child imports what the parent does
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": python_path},
    )


def _as_table(morphemes: Morphemes) -> pa.Table:
    bounds = pa.array(morphemes.bounds, pa.int32())
    columns = {}
    for name, data_type in FIELDS.items():
        values = pa.array(getattr(morphemes, name), data_type)
        columns[name] = pa.ListArray.from_arrays(bounds, values)
    return pa.table(columns)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.disable()  # tokens hold no cycles
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the replies
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            analyzer, texts = pickle.load(sys.stdin.buffer)
            try:
                reply = _as_table(analyzer.analyze(texts))
            except InputError as error:  # the user's dictionary is at fault, not a text
                reply = error
            pickle.dump(reply, replies)
            replies.flush()
    os._exit(0)  # skips the flush into a broken pipe


if __name__ == "__main__":
    _serve()
