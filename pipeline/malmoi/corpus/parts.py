"""The parts by which a search finds a compound: 만두 in 물만두, but not 라마 in 드라마."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache

from malmoi.korean.jamo import is_korean
from malmoi.korean.negation import negates
from malmoi.korean.terms import searchable_parts

_LEAST_STEMS = 10  # that a syllable follows, for it to be a suffix
_LONGEST = 20  # syllables


def compound_parts(
    nouns: Mapping[str, int], learned: Mapping[str, list[str]]
) -> Iterator[tuple[str, str]]:
    """Each part with its noun. `nouns` holds their counts, and `learned` Kiwi's pieces of the learned words."""
    suffixes = _suffixes(nouns)

    def is_common_in(piece: str, count: int) -> bool:
        return 2 * nouns.get(piece, 0) >= count

    def may_stand_beside(rest: str, piece: str, *, is_after: bool) -> bool:
        if len(rest) == 1:
            return rest in suffixes if is_after else not negates(rest)
        return not rest or rest in nouns or len(piece) > 2

    @cache
    def pieces_of(word: str) -> list[str]:
        """Cut around the longest noun in it that is about as common as the whole, or commoner."""
        if learned.get(word):
            return learned[word]
        count = nouns.get(word, 1)
        for size in range(len(word) - 1, 1, -1):
            for start in range(len(word) - size, -1, -1):  # the head comes last
                before, piece, after = (
                    word[:start],
                    word[start : start + size],
                    word[start + size :],
                )
                if not is_common_in(piece, count):
                    continue
                if may_stand_beside(before, piece, is_after=False) and may_stand_beside(
                    after, piece, is_after=True
                ):
                    return [*pieces_of(before), *pieces_of(piece), *pieces_of(after)]
        return [word] if word else []

    for noun in nouns:
        if 2 < len(noun) <= _LONGEST and is_korean(noun):
            yield from ((part, noun) for part in searchable_parts(noun, pieces_of(noun)))


def _suffixes(nouns: Mapping[str, int]) -> set[str]:
    """The syllables that make rarer nouns of many common ones: 용, 법, 핏."""
    stems = Counter(
        noun[-1]
        for noun, count in nouns.items()
        if len(noun) > 2 and nouns.get(noun[:-1], 0) > count
    )
    return {syllable for syllable, count in stems.items() if count >= _LEAST_STEMS}
