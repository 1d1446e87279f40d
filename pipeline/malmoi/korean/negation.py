"""The words and affixes that negate."""

import re

# As terms.
NEGATIONS = frozenset(["안", "못", "없다", "없이", "않다", "못하다", "말다", "아니다", "아니하다"])
NEGATING_NOUNS = "프리 제로 금지 불가 제외 방지 차단 제거 free zero".split()
NEGATE_WHAT_FOLLOWS = frozenset("안 못 노 논 안티 no non not anti without".split())
NEGATE_WHAT_PRECEDES = frozenset(
    [*NEGATIONS - NEGATE_WHAT_FOLLOWS, *NEGATING_NOUNS, "빼다", "말고"]
)

# How a title says that something lacks a thing: 무기모, 논기모, 기모 없음.
ABSENT_PREFIXES = "무논노"
ABSENT_SUFFIXES = ("없다", "없이", "없음", "없는", "프리", "제외")
ABSENT_AFTER = ("없다", "없이", "안", "않다")  # in prose, also a word later: 냄새가 전혀 없다
ABSENT = re.compile(r"[이가]? ?(?:없(?:는|이|음|다|어요|고)|제외|빼고|말고)")

# As morphemes.
NEGATING_AUXILIARIES = frozenset(["않", "못하", "말", "아니하", "없"])
NEGATING_PREFIXES = frozenset("비불부무미")
# These negate too, but more often begin other words.
_OTHER_PREFIXES = frozenset("노논반탈몰안못금")

# Inside a word.
NEGATING_SYLLABLES = re.compile("없|않|못(?=.)|아니(?=[다한하고었라]|$)")
NEGATING_SUFFIX = re.compile(f"(?:{'|'.join(NEGATING_NOUNS)})$")
LATIN_NEGATION = re.compile("^(?:un|non|in|im|ir|dis|anti|de|no)|(?:less|free)$")


def negates(prefix: str) -> bool:
    """Whether a syllable can negate the word that it stands before."""
    return prefix in NEGATING_PREFIXES or prefix in _OTHER_PREFIXES
