"""The files of a pretrained model, from Hugging Face or a folder: never code, never a pickle."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from malmoi.errors import InputError
from malmoi.support.files import checksum, user_path
from malmoi.support.optional import require_neural

_WEIGHTS = "*model*.safetensors"
_DOWNLOADED = [_WEIGHTS, "*.json", "*.txt", "*.model", "*.jinja"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]

# How transformers is to load a model. Kernels are code from the hub, and a model's
# configuration could name one as its attention or its experts.
SAFE_WEIGHTS = {
    "use_safetensors": True,
    "use_kernels": False,
    "attn_implementation": None,
    "experts_implementation": None,
    "dtype": "float32",
}


def resolve_revision(name: str) -> str:
    """The hub's commit, or for a folder a checksum of its files. It does not import torch.

    When the hub cannot be reached, it is the commit in the local cache.
    """
    require_neural()
    if folder := _as_folder(name):
        return _folder_checksum(folder)
    import huggingface_hub

    with _asking_hub(name):
        return str(huggingface_hub.resolve_revision(name).resolved)


def model_folder(name: str, revision: str | None = None) -> Path:
    """Downloads what the cache lacks."""
    require_neural()
    folder = _as_folder(name) or _download(name, revision or resolve_revision(name))
    pickled = [path.parent for path in folder.rglob("pytorch_model*.bin")]
    has_only_pickles = any(not any(part.glob(_WEIGHTS)) for part in pickled)
    if has_only_pickles or not any(folder.rglob(_WEIGHTS)):
        raise InputError(
            f"{name} lacks weights in the safetensors format. malmoi loads no others, because "
            "a pickle can run code. If you trust the model, save it again and name that folder."
        )
    return folder


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Without the library's progress bars and reports, and with its errors as ours."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    shows_bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # a damaged file raises whatever its parser does
        if "trust_remote_code" in str(error):
            raise InputError(f"{name} needs code of its own, and malmoi runs none.") from error
        raise InputError(f"{name} cannot be loaded: {_first_line(error)}") from error
    finally:
        logging.set_verbosity(verbosity)
        if shows_bars:
            logging.enable_progress_bar()


def tokenizable(text: str) -> str:
    """The tokenizers refuse a lone surrogate."""
    return text.encode(errors="replace").decode()


def _as_folder(name: str) -> Path | None:
    path = user_path(name)
    return path if name and path.is_dir() else None


def _folder_checksum(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        is_hidden = any(part.startswith(".") for part in relative.parts)
        if path.is_file() and not is_hidden:
            digest.update(f"{relative.as_posix()} {checksum(path)}\n".encode())
    return digest.hexdigest()


def _download(name: str, revision: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils import disable_progress_bars

    is_cached = isinstance(
        try_to_load_from_cache(name, "model.safetensors", revision=revision), str
    )
    with _asking_hub(name), disable_progress_bars() if is_cached else nullcontext():
        path = snapshot_download(
            name, revision=revision, allow_patterns=_DOWNLOADED, ignore_patterns=_OTHER_RUNTIMES
        )
    return Path(path)


@contextmanager
def _asking_hub(name: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except (errors.RevisionResolutionError, errors.LocalEntryNotFoundError) as error:
        raise InputError(
            f'"{name}" is not a folder and not in the local cache, '
            "and Hugging Face cannot be reached. Connect once, or name the model's folder."
        ) from error
    except (errors.HFValidationError, errors.HfHubHTTPError) as error:
        raise InputError(
            f'"{name}" is neither a folder nor a model that Hugging Face gives you. '
            f"Write a model as OWNER/NAME. The cause: {_first_line(error)}"
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
