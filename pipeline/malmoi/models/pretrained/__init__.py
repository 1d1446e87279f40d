"""Pretrained language models, which answer in the shapes of `build.lm`. They need no build."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from malmoi.support.hub import model_folder

if TYPE_CHECKING:
    from malmoi.models.pretrained.model import PretrainedModel


def pretrained(name: str | Path, *, window: int | None = None) -> "PretrainedModel":
    """A causal or masked language model, by its name on Hugging Face or its folder.

    `window` is how many tokens it reads at once: by default all that it can, up to 1,024.
    """
    name = os.fspath(name)
    folder = model_folder(name)
    from malmoi.models.pretrained.causal import CausalModel
    from malmoi.models.pretrained.masked import MaskedModel
    from malmoi.models.pretrained.network import Network
    from malmoi.models.pretrained.vocabulary import Vocabulary

    network = Network(name, folder)
    kind = MaskedModel if network.is_masked else CausalModel
    return kind(name, network, Vocabulary(name, folder), window)
