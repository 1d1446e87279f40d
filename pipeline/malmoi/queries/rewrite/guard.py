"""Objects to a candidate that would change what a query means."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import permutations

from rapidfuzz.distance import Levenshtein

from malmoi.korean.jamo import initials, to_jamo
from malmoi.korean.keyboard import keystrokes, to_keys
from malmoi.korean.negation import (
    LATIN_NEGATION,
    NEGATE_WHAT_FOLLOWS,
    NEGATE_WHAT_PRECEDES,
    NEGATING_PREFIXES,
    NEGATING_SUFFIX,
    NEGATING_SYLLABLES,
    NEGATIONS,
    negates,
)
from malmoi.korean.sounds import slip_cost
from malmoi.queries.rewrite.data import ANTONYMS

_OPPOSING_SYLLABLES = (
    "상중하 대중소 고저 장단 전후 선후 좌우 내외 남여 남녀 동서 남북 입출 입퇴 입졸 증감 가감 증삭 유무 개폐 승패 "
    "승하 승강 찬반 강약 경중 다소 신구 노소 주야 조석 조만 냉온 냉난 한난 한온 흑백 명암 음양 선악 호악 길흉 득실 "
    "손익 생사 시종 초말 시말 원근 공사 자타 주객 주종 주부 정부 정오 정역 순역 진위 진가 진퇴 왕복 송수 발수 발착 "
    "도발 매판 급완 속완 직간 직곡 단복 단다 전반 총순 기미 합불 가불 가부 긍부 적부 정비 친반 호불 행불 유불 능수 "
    "자수 가피 원피 능피 채부 흥망 성쇠 성패 빈부 귀천 심천 광협 후박 건습 동정 종횡 표리 수암 자웅 부모 형제 자녀 "
    "왕비 육해 춘추 동하 금작 작내 금내 전현 임해 취퇴 취사 등하 이착 흡배 흡호 확축 팽수 낙비 우열 희비 고락 상벌 "
    "문답 공수 공방 집산 이합 동이 허실 명실 본말 본지 적흑 "
)
_DEGREES = frozenset(
    "저고유초반준과중소대가다"
)  # prefixes that may stand where a negating one does: 무지방, 저지방
_COUNTERS = "인|박|층|단|구|개|번|등|차|월|년|회|성급|륜|학|원|명|살|평|분|시|주|달|종|권|위|호|점|대|세|급|장|편|리터"
_NUMERAL = re.compile(
    rf"(?:[일이삼사오육칠팔구십백천만억한두세네열]|다섯|여섯|일곱|여덟|아홉|스무|[유시](?=월))+(?={_COUNTERS})"
    "|^[일이삼사오육칠팔구십백천만억]{2,}$"
)
_SIZE = re.compile(r"x+[sl]|[ivx]+|([a-z])\1+")  # also Roman numerals and batteries
# So short that one letter makes another word: sd and ssd.
_CODE = re.compile(f"{_SIZE.pattern}|[a-z]{{1,3}}")
_DIGITS = re.compile(r"\d+")


def _opposites(groups: Iterable[Sequence[str]]) -> dict[str, set[str]]:
    opposites = defaultdict(set)
    for group in groups:
        for word, other in permutations(group, 2):
            opposites[word].add(other)
    return dict(opposites)


@cache
def _listed() -> list[list[str]]:
    lines = ANTONYMS.read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if not line.startswith("#")]


_SYLLABLES = _opposites(_OPPOSING_SYLLABLES.split())


class Guard:
    def __init__(self, antonyms: Iterable[Sequence[str]], count: Callable[[str], int]) -> None:
        self._antonyms = _opposites([*_listed(), *antonyms])
        self._count = count
        self._opposed_pieces = lru_cache(maxsize=4096)(self._find_opposed_pieces)
        self.objection = lru_cache(maxsize=1 << 17)(self._objection)

    def _objection(self, typed: str, candidate: str, *, by_meaning: bool = False) -> str | None:
        """`number`, `negation`, `antonym` or None. A candidate that is only near in meaning is judged more strictly."""
        typed, candidate = typed.replace(" ", ""), candidate.lower().replace(" ", "")
        if typed == candidate:
            return None
        if _changes_number(typed, candidate):
            return "number"
        if _is_another_mode(typed, candidate):
            return "antonym" if self._may_be_its_opposite(typed, candidate) else None
        if self._drops_negation(typed, candidate) or self._drops_negation(candidate, typed):
            return "negation"
        if by_meaning and self.is_negated(typed) != self.is_negated(candidate):
            return "negation"
        if self._is_antonym(typed, candidate) or _swaps_opposing_syllables(typed, candidate):
            return "antonym"
        if by_meaning and _differ_like_listed_opposites(typed, candidate):
            return "antonym"
        return "antonym" if self._may_be_a_slip_for_the_opposite(typed, candidate) else None

    def may_negate(self, word: str) -> bool:
        """Errs on the side of yes: a small collection with 무설탕 may lack 설탕."""
        is_negation = word in NEGATE_WHAT_FOLLOWS or word in NEGATE_WHAT_PRECEDES
        return (
            is_negation or self.is_negated(word) or (len(word) > 1 and word[0] in NEGATING_PREFIXES)
        )

    def is_negated(self, word: str) -> bool:
        """무설탕 is, but not 무지개: what follows the prefix must be a word of its own."""
        if word in NEGATIONS or NEGATING_SYLLABLES.search(word) or NEGATING_SUFFIX.search(word, 2):
            return True
        if len(word) < 3 or not negates(word[0]):
            return False
        stems = (word[1:], word[1:3])
        return (
            max(map(self._count, stems)) >= max(1, self._count(word) / 10)
            or stems[0] in self._antonyms
        )

    def _drops_negation(self, word: str, other: str) -> bool:
        if (suffix := NEGATING_SUFFIX.search(word, 2)) and other.startswith(
            stem := word[: suffix.start()]
        ):
            return _jamo_distance(other.removeprefix(stem), suffix[0]) > 2
        loses_prefix = len(word) > 2 and word[0] in NEGATING_PREFIXES and other[0] != word[0]
        if loses_prefix and (
            other[0] == word[1] or (other[0] in _DEGREES and other[1:] == word[1:])
        ):
            return True  # 무알콜 is not 알코올, and 무지방 is not 저지방
        if word.isascii():
            return LATIN_NEGATION.sub("", word, count=1) == other != word
        if NEGATING_SYLLABLES.search(word) and not NEGATING_SYLLABLES.search(other):
            # 맛업다 is a slip for 맛없다, but 맛있다 is its opposite.
            return set(other).isdisjoint("업엇읍안몬")
        for at, syllable in enumerate(word[:-1]):
            if not negates(syllable) or syllable in other:
                continue
            without, stem = word[:at] + word[at + 1 :], word[at + 1 : at + 3]
            if other.startswith(without) or (
                at == 0 and len(word) > len(other) and _is_nearer(without, word, other)
            ):
                return True
            begins_word = at == 0 or (at > 1 and self._count(word[:at]))  # not the 무 of 고무풍선
            if (
                begins_word
                and len(stem) == 2
                and stem in other
                and self._count(stem)
                and len(other) != len(word)
            ):
                return not negates(other[other.index(stem) - 1])
        return False

    def _is_antonym(self, typed: str, candidate: str) -> bool:
        if candidate.removesuffix("하다") in self._antonyms.get(typed.removesuffix("하다"), ()):
            return True
        return any(
            opposite in candidate and piece not in candidate
            for piece, opposite in self._opposed_pieces(typed)
        )

    def _may_be_its_opposite(self, typed: str, candidate: str) -> bool:
        """For keys, initials and another script, which share no syllable with a word. ㅇㅇ may be 음의 or 양의."""
        opposites = self._antonyms.get(candidate, set())
        return typed in opposites or keystrokes(typed) in map(initials, opposites)

    def _may_be_a_slip_for_the_opposite(self, typed: str, candidate: str) -> bool:
        """뮤료 is as near to 무료 as to 유료, whichever of them the collection holds."""
        swaps = [*self._opposed_pieces(candidate), ("있", "없"), ("없", "있")]
        opposites = {
            candidate.replace(piece, opposite) for piece, opposite in swaps if piece not in typed
        }
        opposites.discard(candidate)
        nearest = min(2, _jamo_distance(typed, candidate))
        near = (opposite for opposite in opposites if _jamo_distance(typed, opposite) <= nearest)
        return any(slip_cost(typed, opposite) <= slip_cost(typed, candidate) for opposite in near)

    def _find_opposed_pieces(self, word: str) -> list[tuple[str, str]]:
        """Inside compounds too: 무료주차 is opposed to whatever holds 유료."""
        pieces = (
            [word]
            if word.isascii()
            else [word[i:j] for i in range(len(word)) for j in range(i + 2, i + 7)]
        )
        pairs = {
            (piece, opposite) for piece in pieces for opposite in self._antonyms.get(piece, ())
        }
        return [
            (piece, opposite)
            for piece, opposite in pairs
            if len(opposite) > 1 and opposite not in word
        ]


@cache
def _listed_contrasts() -> set[tuple[str, str]]:
    """The syllables that alone tell two listed opposites apart: 매수 and 매도 give 수 and 도."""
    pairs = (pair for group in _listed() for pair in permutations(group, 2))
    return {contrast for word, other in pairs if (contrast := _only_difference(word, other))}


def _only_difference(word: str, other: str) -> tuple[str, str] | None:
    differences = [(a, b) for a, b in zip(word, other, strict=False) if a != b]
    return differences[0] if len(word) == len(other) and len(differences) == 1 else None


def _differ_like_listed_opposites(typed: str, candidate: str) -> bool:
    return _only_difference(typed, candidate) in _listed_contrasts()


def _is_another_mode(typed: str, candidate: str) -> bool:
    """Whether they differ as scripts, layouts or initials do, and not as two words."""
    return (
        typed.isascii() != candidate.isascii()
        or to_keys(typed).lower() == to_keys(candidate).lower()
        or keystrokes(typed) == initials(candidate)
    )


def _jamo_distance(first: str, second: str) -> int:
    return Levenshtein.distance(to_jamo(first), to_jamo(second))


def _is_nearer(first: str, second: str, target: str) -> bool:
    return _jamo_distance(first, target) <= min(1, _jamo_distance(second, target) - 1)


def _swaps_opposing_syllables(typed: str, candidate: str) -> bool:
    aligned = [
        *zip(typed, candidate, strict=False),
        *zip(typed[::-1], candidate[::-1], strict=False),
    ]
    return any(
        b in _SYLLABLES.get(a, ()) and (a not in candidate or b not in typed) for a, b in aligned
    )


def _changes_number(typed: str, candidate: str) -> bool:
    """270mm and 275mm, 일인실 and 이인실, xl and xxl."""
    if _DIGITS.findall(typed) != _DIGITS.findall(candidate):
        return True
    if typed.isascii() and candidate.isascii():
        return bool(_CODE.fullmatch(typed) or _CODE.fullmatch(candidate))
    if typed.isascii():
        return bool(_SIZE.fullmatch(typed))
    return _NUMERAL.sub("#", typed) == _NUMERAL.sub("#", candidate)
