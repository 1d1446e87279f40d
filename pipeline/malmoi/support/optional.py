"""The libraries of this install."""

from functools import cache
from importlib.metadata import version
from importlib.util import find_spec

from malmoi.errors import InputError

installed_version = cache(version)  # each look-up searches the installed packages


def require_gensim(what: str, otherwise: str) -> None:
    if not find_spec("gensim"):
        raise InputError(
            f"{what} needs gensim, which has no build for Python 3.14 or later. "
            f"Use malmoi on Python 3.13, or {otherwise}."
        )


def require_neural() -> None:
    packages = ("huggingface_hub", "sentence_transformers", "torch", "transformers")
    if not all(find_spec(package) for package in packages):
        raise InputError(
            "A pretrained model needs PyTorch and transformers. "
            'Install malmoi with its extra: pip install ".[neural]"'
        )
