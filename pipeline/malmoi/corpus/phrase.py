"""A word or phrase to look for in the documents."""

from typing import NamedTuple


class Phrase(NamedTuple):
    letters: str  # without spaces and signs; empty in tokenised text
    terms: tuple[str, ...]
