"""Runs a transformer, and computes its output only at the positions that are asked for."""

import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from malmoi.errors import InputError
from malmoi.support.arrays import Array
from malmoi.support.hub import SAFE_WEIGHTS, loading

_BATCH_TOKENS = 1024  # padding included
_NORMALISED_AT_ONCE = 64  # rows, each as long as the vocabulary
_LOCAL = {"local_files_only": True, "trust_remote_code": False}


class Window(NamedTuple):
    """What the network reads at once, and the tokens that it should predict."""

    ids: list[int]
    positions: range
    targets: list[int]  # one for each position


class Network:
    def __init__(self, name: str, folder: Path) -> None:
        with loading(name):
            config = transformers.AutoConfig.from_pretrained(folder, **_LOCAL)
            self.is_masked = _is_masked(name, config)
            self._model = _load(name, folder, self.is_masked)
        self._lock = threading.Lock()  # the hook belongs to one call

    @property
    def positions(self) -> int | None:
        """The most tokens that it can read, if it has a limit."""
        limit = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        if limit is None or limit < 1:
            return None
        # The RoBERTa family numbers its positions from after the padding token's id.
        embeddings = getattr(self._model.base_model, "embeddings", None)
        table = getattr(embeddings, "position_embeddings", None)
        padding = getattr(table, "padding_idx", None)
        return int(limit if padding is None else limit - padding - 1)

    def log_probs(self, windows: Iterable[Window]) -> Array:
        """Of all the windows' targets, in order, to base 10."""
        parts = [np.zeros(0)]
        for batch in _batches(windows):
            logits = self._logits(batch)
            targets = [target for window in batch for target in window.targets]
            chosen = logits[range(len(targets)), targets]
            totals = torch.cat([rows.logsumexp(1) for rows in logits.split(_NORMALISED_AT_ONCE)])
            parts.append((chosen.double() - totals).numpy() / np.log(10))
        return np.concatenate(parts)

    def distribution(self, ids: list[int], position: int) -> Array:
        """Every token's probability at one position."""
        logits = self._logits([Window(ids, range(position, position + 1), [])])
        return np.asarray(logits[0].double().softmax(0))

    def _logits(self, batch: list[Window]) -> Any:
        """A row for each position of each window."""
        padding = getattr(self._model.config, "pad_token_id", None) or 0
        width = max(len(window.ids) for window in batch)
        ids = torch.full((len(batch), width), max(padding, 0))
        is_token = torch.zeros_like(ids)
        for row, window in enumerate(batch):
            ids[row, : len(window.ids)] = torch.tensor(window.ids)
            is_token[row, : len(window.ids)] = 1
        rows = [row for row, window in enumerate(batch) for _ in window.positions]
        columns = [position for window in batch for position in window.positions]
        is_narrowed = False

        def narrow(head: Any, inputs: Any) -> Any:
            # The last layer gives up to 250,000 numbers a position, so it sees only ours.
            nonlocal is_narrowed
            is_narrowed = True
            return inputs[0][rows, columns].unsqueeze(0)

        head = self._model.get_output_embeddings()
        with self._lock, head.register_forward_pre_hook(narrow), torch.inference_mode():
            logits = self._model(input_ids=ids, attention_mask=is_token).logits
        # A few architectures use that layer's weights without calling it.
        return logits[0] if is_narrowed else logits[rows, columns]


def _is_masked(name: str, config: Any) -> bool:
    if not getattr(config, "is_encoder_decoder", False):
        is_decoder = getattr(config, "is_decoder", False)
        if type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not is_decoder:
            return True
        if type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
            return False
    raise InputError(
        f"{name} is a {config.model_type} model, which is neither a causal language model "
        "such as GPT-2 nor a masked one such as BERT."
    )


def _load(name: str, folder: Path, is_masked: bool) -> Any:
    kind = transformers.AutoModelForMaskedLM if is_masked else transformers.AutoModelForCausalLM
    model, report = kind.from_pretrained(folder, output_loading_info=True, **SAFE_WEIGHTS, **_LOCAL)
    if report["missing_keys"]:  # transformers has filled them with random numbers
        raise InputError(
            f"{name} lacks the weights that predict tokens ({min(report['missing_keys'])}). "
            "Name a language model, not a sentence encoder or a classifier."
        )
    model.config.use_cache = False
    return model


def _batches(windows: Iterable[Window]) -> Iterator[list[Window]]:
    batch: list[Window] = []
    width = 0
    for window in windows:
        width = max(width, len(window.ids))
        if batch and width * (len(batch) + 1) > _BATCH_TOKENS:
            yield batch
            batch = []
            width = len(window.ids)
        batch.append(window)
    if batch:
        yield batch
