"""Tells a loanword from a native or Sino-Korean word by its syllables. benchmarks/fit_origins.py counts them."""

import re
from functools import cache
from pathlib import Path

import numpy as np

ORIGINS = Path(__file__).with_name("origins.npz")
_PERSON = re.compile(
    "[김이박최정강조윤장임한오서신권황안송전홍유고문양손배백허남노하곽성차주우구민류진지엄채원천방공현변기].."
)


def foreignness(word: str) -> float:
    """The log odds that it is a loanword."""
    odds = _log_odds()
    return sum([odds.get(syllable, 0.0) for syllable in word])


def looks_foreign(word: str) -> bool:
    return foreignness(word) > 0


def looks_like_a_person(word: str) -> bool:
    """A Korean surname, and two syllables."""
    return bool(_PERSON.fullmatch(word)) and not looks_foreign(word)


@cache
def _log_odds() -> dict[str, float]:
    with np.load(ORIGINS) as stored:
        return dict(zip(stored["syllables"].tolist(), stored["log_odds"].tolist(), strict=True))
