"""Synonyms from the collection's vectors: two nouns that are used alike, of which one is short for the other."""

from typing import TYPE_CHECKING

import numpy as np

from malmoi.corpus.lexicon import Lexicon
from malmoi.korean.jamo import is_korean
from malmoi.korean.tags import is_noun
from malmoi.models.vectors.finishing import unit

if TYPE_CHECKING:
    from malmoi.models.vectors.model import Vectors

_CONSIDERED = 4000  # the commonest terms
_LEAST_COSINE = 0.6


def twins_of(lexicon: Lexicon, vectors: "Vectors") -> dict[str, str]:
    """Each is the other's nearest. That alone would also pair siblings, such as 네이비 and 차콜."""
    terms = vectors.terms[:_CONSIDERED]
    rows = [row for row, term in enumerate(terms) if is_korean(term) and is_noun(lexicon.pos[row])]
    if not rows:
        return {}
    matrix = unit(vectors.matrix[rows])
    cosines = matrix @ matrix.T
    np.fill_diagonal(cosines, 0)
    nearest = cosines.argmax(axis=1).tolist()
    twins = {}
    for at, other in enumerate(nearest):
        first = terms[rows[at]]
        second = terms[rows[other]]
        if (
            nearest[other] == at
            and cosines[at, other] >= _LEAST_COSINE
            and _abbreviates(first, second)
        ):
            twins[first] = second
            if not second.startswith(first):  # 실내화 is no name for 실내
                twins[second] = first
    return twins


def _abbreviates(short: str, long: str) -> bool:
    """반팔티 does 반팔티셔츠, and 카톡 does 카카오톡."""
    is_contraction = len(short) == 2 and short[0] == long[0] and short[1] in long[1:]
    return 1 < len(short) < len(long) and (is_contraction or long.startswith(short))
