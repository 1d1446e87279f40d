"""The synonym format of Solr, which Elasticsearch and OpenSearch read too."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from malmoi.queries.engines.proposals import Proposal
from malmoi.queries.rewrite.refusals import Refusals

_SYNTAX = re.compile(r"[\\,#]|=(?=>)")


def synonym_lines(proposals: Sequence[Proposal], refusals: Refusals) -> Iterator[str]:
    exported = [proposal for proposal in proposals if proposal.exported]
    yield "# Rewrites. The typed word stays, so that a document which holds it is still found."
    for typed, replacement in sorted(
        (p.typed, p.replacement) for p in exported if p.kind == "rewrite"
    ):
        yield f"{_escaped(typed)} => {_escaped(typed)}, {_escaped(replacement)}"
    yield "# Variant spellings. Each finds the others on its line."
    for group in _groups([p for p in exported if p.kind == "variant"], refusals):
        yield ", ".join(map(_escaped, group))


def _groups(variants: Sequence[Proposal], refusals: Refusals) -> list[list[str]]:
    """The spellings of a word share a line, but for two that were refused as a pair. Engines do not chain lines."""
    groups: dict[str, list[list[str]]] = defaultdict(list)
    for head, word in sorted((variant.replacement, variant.typed) for variant in variants):
        for group in groups[head]:
            if not any(
                refusals.forbid(word, other) or refusals.forbid(other, word) for other in group
            ):
                group.append(word)
                break
        else:
            groups[head].append([head, word])
    return [group for lines in groups.values() for group in lines]


def _escaped(words: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", " ".join(words.split()))
