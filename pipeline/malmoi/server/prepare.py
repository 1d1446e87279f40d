"""Checks a build and fills its shelf, once for all workers. That runs as a process of its own, at a low priority."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from malmoi.errors import DamagedError, MalmoiError

if TYPE_CHECKING:
    from malmoi.show.build import Build

_NICENESS = 19
_SECONDS_BETWEEN_LOOKS = 0.05


def prepared(out: Path, build: str, shelves: Path, stopped: threading.Event) -> Path:
    """The folder of a build's shelf. Whoever asks first has it filled, and the others wait."""
    shelf = shelves / build
    shelves.mkdir(exist_ok=True)
    with FileLock(shelves.with_suffix(".lock")):
        if shelf.exists():
            return shelf
        draft = shelves / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        _run([sys.executable, "-m", __name__, str(out), build, str(draft)], stopped)
        # A worker keeps what it has mapped of an earlier build.
        for earlier in set(shelves.iterdir()) - {draft}:
            # Moved first, or a worker could find only some of the arrays that belong together.
            with suppress(OSError):  # Windows does not move what is mapped
                shutil.rmtree(earlier.rename(earlier.with_suffix(".old")), ignore_errors=True)
        draft.rename(shelf)
    return shelf


def _run(command: list[str], stopped: threading.Event) -> None:
    # Its input is a pipe that closes when this process ends, however it ends.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        while child.poll() is None:
            if stopped.wait(_SECONDS_BETWEEN_LOOKS):
                child.kill()
        assert child.stdout
        if child.returncode:
            reason = child.stdout.read().decode().strip()
            raise MalmoiError(reason or "The build could not be prepared. Is memory short?")


def _fill(out: str, build_id: str, shelf: Path) -> None:
    from threadpoolctl import threadpool_limits

    from malmoi.api import load
    from malmoi.store.checking import faults_of
    from malmoi.store.folder import Folder
    from malmoi.store.shelf import Shelf

    build = load(out, build=build_id)
    if fault := next(faults_of(Folder(out), build.manifest, set()), None):
        raise DamagedError(f"{fault.path} is {fault.problem}. Run malmoi verify, then build again.")
    build.shelf = Shelf(shelf, is_writing=True)
    with threadpool_limits(1):
        _use_everything(build)


def _use_everything(build: "Build") -> None:
    """Whatever is worked out here goes on the shelf."""
    if not build.has("terms"):
        return
    for term in build.queries.lexicon.terms[:1]:
        build.index.postings(term)
    for name in filter(build.has, ("word2vec", "fasttext")):
        _ = build.vectors(name).unit_matrix, build.vectors(name).ngrams
    if build.has("rewrite"):
        collection = build.rewriter.collection
        _ = collection.spellings.trie, collection.inflections.trie


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main(out: str, build: str, shelf: str) -> int:
    """Why it fails goes to standard output, for `_run`."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    try:
        _fill(out, build, Path(shelf))
        return 0
    except MalmoiError as error:
        reason = str(error)
    except OSError as error:
        reason = f"The service cannot write its files: {error}. Set TMPDIR to a disk with room."
    sys.stdout.buffer.write(reason.encode(errors="replace"))
    return 1


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
