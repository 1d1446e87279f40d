"""malmoi: language models, TF-IDF, PMI, word vectors and query repair from Korean text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from malmoi.errors import BuildHeldError, BuildRunningError, DamagedError, InputError, MalmoiError

if TYPE_CHECKING:
    from malmoi.api import build, dry_run, load
    from malmoi.builds.diff import diff
    from malmoi.builds.history import accept, history, prune, rollback, verify
    from malmoi.models.pretrained import pretrained
    from malmoi.show.build import Build
    from malmoi.tokenizer import Tokenizer

__all__ = [
    "Build",
    "BuildHeldError",
    "BuildRunningError",
    "DamagedError",
    "InputError",
    "MalmoiError",
    "Tokenizer",
    "accept",
    "build",
    "diff",
    "dry_run",
    "history",
    "load",
    "pretrained",
    "prune",
    "rollback",
    "verify",
]

_MODULES = {
    "malmoi.api": ("build", "dry_run", "load"),
    "malmoi.builds.diff": ("diff",),
    "malmoi.builds.history": ("accept", "history", "prune", "rollback", "verify"),
    "malmoi.models.pretrained": ("pretrained",),
    "malmoi.show.build": ("Build",),
    "malmoi.tokenizer": ("Tokenizer",),
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `malmoi --help` does not wait for numpy and Arrow.
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'malmoi' has no attribute {name!r}")
