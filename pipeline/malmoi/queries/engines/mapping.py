"""The rules as a file for the `mapping` character filter of Elasticsearch and OpenSearch.

That filter respells a query before it is cut into tokens. So nori reads a replacement just as if
it had been typed, which a synonym filter cannot bring about: its tokens have no part of speech.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from malmoi.queries.engines.proposals import Proposal
from malmoi.support.files import exporting, write_text_lines

_SYNTAX = re.compile(r"[\\#=]")
_LONGEST = 256  # UTF-16 units; the engines reject a file with a longer side


def mapping_beside(review: Path) -> Path:
    """synonyms.mapping.txt for synonyms.review.csv."""
    return review.with_name(review.stem.removesuffix(".review") + ".mapping.txt")


def write_mapping(proposals: Sequence[Proposal], known_words: Iterable[str], path: Path) -> None:
    refused = [proposal.typed for proposal in proposals if proposal.accepted is False]
    with exporting(path) as draft:
        write_text_lines(_file(_rules(proposals), [*known_words, *refused]), draft)


def _file(rules: Mapping[str, str], known_words: Iterable[str]) -> Iterator[str]:
    yield "# Each typed word or variant, and what to search for."
    yield from _lines(rules)

    # The filter knows no word boundaries, but the longest match wins.
    yield "# Words that only contain one of those, and stay as they are."
    hosts = (word for word in known_words if word not in rules and _contains_any(word, rules))
    yield from _lines({word: word for word in hosts})


def _rules(proposals: Sequence[Proposal]) -> dict[str, str]:
    """The filter takes one replacement for a word. A rewrite goes before a variant."""
    exported = [proposal for proposal in proposals if proposal.exported]
    rules: dict[str, str] = {}
    for proposal in sorted(exported, key=_precedence):
        rules.setdefault(proposal.typed, proposal.replacement.lower())
    return rules


def _precedence(proposal: Proposal) -> tuple[bool, bool]:
    return proposal.kind == "variant", not proposal.accepted


def _contains_any(word: str, rules: Mapping[str, str]) -> bool:
    ends = range(1, len(word) + 1)
    return _fits(word) and any(word[start:end] in rules for end in ends for start in range(end))


def _lines(rules: Mapping[str, str]) -> Iterator[str]:
    for typed, replacement in sorted(rules.items()):
        if _fits(typed) and _fits(replacement):
            yield f"{_escaped(typed)} => {_escaped(replacement)}"


def _fits(words: str) -> bool:
    return len(words.encode("utf-16-le")) <= 2 * _LONGEST


def _escaped(words: str) -> str:
    single_spaced = " ".join(words.split())
    return _SYNTAX.sub(lambda sign: f"\\u{ord(sign[0]):04x}", single_spaced)
