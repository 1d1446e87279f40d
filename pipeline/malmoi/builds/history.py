"""Looking after an output folder: its history, going back, checking and pruning."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from malmoi.errors import InputError
from malmoi.store import checking, pruning
from malmoi.store.folder import Folder
from malmoi.store.manifest import KEEP, Manifest


def history(out: str | Path) -> list[dict[str, Any]]:
    """The kept builds, the newest first."""
    folder = Folder(out)
    live = folder.live()
    return [
        {
            "build": build.build,
            "created": build.created,
            "documents": build.documents,
            "state": _state(build, live),
        }
        for build in reversed(folder.builds())
    ]


def _state(build: Manifest, live: Manifest | None) -> str:
    if build == live:
        return "live"
    if build.held:
        return "held"
    if build.is_good:
        return "kept"
    return "rolled back"


def rollback(out: str | Path, build: str | None = None) -> str:
    """Make an earlier build live: the named one, or the one before the live one. Gives its id."""
    with _locked(out) as folder:
        if build is None:
            build = folder.before(folder.manifest())
        if build is None:
            raise InputError(f"{folder.path} keeps no build before the live one.")
        _go_live(folder, build)
        live = folder.manifest()
        for other in folder.builds():
            if other.number > live.number and other.is_good:
                folder.record(other.model_copy(update={"rolled_back": True}))
        return build


def accept(out: str | Path) -> str:
    """Make the build that was held back live. Gives its id."""
    with _locked(out) as folder:
        held = [build for build in folder.builds() if build.held]
        if not held:
            raise InputError(f"No build is held back in {folder.path}.")
        return _go_live(folder, held[-1].build)


def verify(out: str | Path) -> list[dict[str, str]]:
    """The damaged and missing files.

    The damaged ones are set aside, and the next build makes both again.
    """
    with _locked(out) as folder:
        faults = checking.verify(folder)
        return [{"file": str(path), "problem": problem} for path, problem in faults]


def prune(out: str | Path, keep: int | None = None) -> list[str]:
    """Remove all but the last builds. Gives the removed ids.

    By default it keeps as many as the live one's recipe does.
    """
    if keep is not None and keep < 1:
        raise InputError("At least the live build is kept: keep must be 1 or more.")
    with _locked(out) as folder:
        live = folder.live()
        if keep is None:
            keep = live.keep if live else KEEP
        return pruning.prune(folder, keep)


@contextmanager
def _locked(out: str | Path) -> Iterator[Folder]:
    folder = Folder(out)
    if not folder.is_ours():
        raise InputError(
            f"{folder.path} holds no build. Make one: malmoi build FILE --out {folder.path}"
        )
    with folder.writing():
        yield folder


def _go_live(folder: Folder, name: str) -> str:
    build = folder.manifest(name)
    fault = next(checking.faults_of(folder, build, set()), None)
    if fault:
        raise InputError(f"Build {name} cannot go live: {fault.path} is {fault.problem}.")
    folder.record(build.model_copy(update={"held": [], "rolled_back": False}))
    folder.switch_to(name)
    return name
