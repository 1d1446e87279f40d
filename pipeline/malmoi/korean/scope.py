"""Which terms of a sentence are negated: 따갑다 in 따갑지 않다, 안 따갑다 and 따가운 느낌이 없다."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from malmoi.korean.negation import NEGATE_WHAT_FOLLOWS, NEGATIONS
from malmoi.korean.tags import NOUNS
from malmoi.korean.terms import Morpheme, terms_of

# A sentence without one of these has no negation.
NEGATING_FORMS = ("안", "못", "없", "없이", "않", "못하", "말", "아니", "아니하")
_LIGHT_VERBS = ("하다", "되다", "있다")
_ADVERBS = ("MAG", "NR")  # 전혀, 하나도
_OR = ("거나", "나", "이나", "든지")


class _Term(NamedTuple):
    text: str
    pos: str
    grammar: tuple[Morpheme, ...]  # what follows it in its word

    @property
    def negates(self) -> bool:
        return self.text in NEGATIONS and self.pos not in NOUNS  # 안 is also the inside

    @property
    def shares_negation(self) -> bool:
        """With the next term: it describes that one, or is an alternative to it."""
        return any(form in _OR or tag == "ETM" for form, tag in self.grammar)


def negated_terms(words: Iterable[tuple[Morpheme, ...]]) -> Iterator[str]:
    """The words are one sentence's, cut at its spaces."""
    terms = [term for word in words for term in _terms(word) if _counts(term)]
    negated: set[int] = set()
    for at, term in enumerate(terms):
        if not term.negates:
            continue
        # In 추천 안해요 the ending shows that no verb follows.
        looks_ahead = term.text in NEGATE_WHAT_FOLLOWS and not term.grammar
        head = at + 1 if looks_ahead else at - 1
        if 0 <= head < len(terms):
            negated.update(_reach(terms, head))
    return (terms[at].text for at in sorted(negated))


def _reach(terms: list[_Term], head: int) -> Iterator[int]:
    """The head, and the terms before it that it takes along."""
    if any(form == "밖에" for form, _ in terms[head].grammar):  # 살 수밖에 없다 is no negation
        return
    later = None
    for at in range(head, -1, -1):
        term = terms[at]
        if term.negates and term.text in NEGATE_WHAT_FOLLOWS:
            continue
        is_reached = later is None or later.text in _LIGHT_VERBS or term.shares_negation
        if not is_reached or term.negates:
            return
        yield at
        later = term


def _terms(word: tuple[Morpheme, ...]) -> Iterator[_Term]:
    terms = terms_of(word)
    stops = [*(term.first for term in terms[1:]), len(word)]
    for term, stop in zip(terms, stops, strict=False):
        yield _Term(term.text, term.pos, word[term.last + 1 : stop])


def _counts(term: _Term) -> bool:
    return term.pos not in _ADVERBS or term.negates
