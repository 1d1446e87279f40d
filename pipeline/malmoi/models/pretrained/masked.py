"""A model that predicts a hidden token from both sides, such as BERT."""

from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from malmoi.errors import InputError
from malmoi.models.pretrained.model import PretrainedModel, centred
from malmoi.models.pretrained.network import Window


class MaskedModel(PretrainedModel):
    kind = "masked"

    def next(self, text: str = "", k: int = 10) -> pd.DataFrame:
        raise InputError(
            f"{self.name} is a masked model, which cannot continue a text. "
            "Mark a blank with ___ for it to fill, or name a causal model."
        )

    def _windows(self, ids: list[int]) -> Iterator[Window]:
        return (self._hiding(ids, position) for position in range(len(ids)))

    def _fills(self, left: list[int], right: list[int], k: int) -> Iterator[tuple[int, float]]:
        window = self._hiding([*left, self._mask, *right], len(left))
        probabilities = self._network.distribution(window.ids, window.positions[0])
        for token_id in filter(self._vocabulary.is_word, self._likeliest(probabilities)):
            yield token_id, float(probabilities[token_id])

    def _hiding(self, ids: list[int], position: int) -> Window:
        """The token is masked, amid as much of its text as fits."""
        opening, closing = self._marks
        span = centred(position, len(ids), self.window - len(opening) - len(closing))
        before = [*opening, *ids[span.start : position]]
        after = [*ids[position + 1 : span.stop], *closing]
        hidden = range(len(before), len(before) + 1)
        return Window([*before, self._mask, *after], hidden, [ids[position]])

    @cached_property
    def _marks(self) -> tuple[list[int], list[int]]:
        """What the tokenizer puts before and after a text."""
        marked = self._vocabulary.tokenizer("0", return_special_tokens_mask=True)
        inside = [at for at, is_mark in enumerate(marked["special_tokens_mask"]) if not is_mark]
        return marked["input_ids"][: inside[0]], marked["input_ids"][inside[-1] + 1 :]

    @cached_property
    def _mask(self) -> int:
        mask = self._vocabulary.tokenizer.mask_token_id
        if mask is None:
            raise InputError(f"The tokenizer of {self.name} has no mask token.")
        return int(mask)
