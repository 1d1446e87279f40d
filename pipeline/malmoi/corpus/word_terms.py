"""The table `word_terms`: what the term rules make of each distinct word."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import pyarrow as pa

from malmoi.korean.terms import Term, searchable_parts

_STRINGS = pa.list_(pa.string())
WORD_TERMS = pa.schema(
    {
        "word": pa.string(),
        "terms": _STRINGS,
        "pos": _STRINGS,
        "touches": pa.list_(pa.bool_()),  # whether each term touches the one before
        "parts": pa.list_(_STRINGS),  # by which a search finds each term
    }
)


def word_terms(words: Sequence[str], terms: Iterable[Sequence[Term]]) -> pa.Table:
    texts, tags, touches, parts = [], [], [], []
    for own in terms:
        texts.append([term.text for term in own])
        tags.append([term.pos for term in own])
        touches.append([False, *(a.last + 1 == b.first for a, b in pairwise(own))] if own else [])
        parts.append(list(map(_parts_of, own)))
    return pa.table([words, texts, tags, touches, parts], schema=WORD_TERMS)


def _parts_of(term: Term) -> list[str]:
    return sorted(searchable_parts(term.text, term.pieces)) if len(term.pieces) > 1 else []
