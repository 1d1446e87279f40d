"""The synonym format of Solr, which Elasticsearch and OpenSearch read too."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from malmoi.queries.engines.proposals import Proposal
from malmoi.queries.rewrite.refusals import Refusals

_SYNTAX = re.compile(r"[\\,#]|=(?=>)")


def synonym_lines(proposals: Sequence[Proposal], refusals: Refusals) -> Iterator[str]:
    exported = [proposal for proposal in proposals if proposal.exported]
    rewrites = [proposal for proposal in exported if proposal.kind == "rewrite"]
    variants = [proposal for proposal in exported if proposal.kind == "variant"]

    yield "# Rewrites. The typed word stays, so that a document which holds it is still found."
    for typed, replacement in sorted((rewrite.typed, rewrite.replacement) for rewrite in rewrites):
        yield f"{_escaped(typed)} => {_escaped(typed)}, {_escaped(replacement)}"

    yield "# Variant spellings. Each finds the others on its line."
    for group in _groups(variants, refusals):
        yield ", ".join(map(_escaped, group))


def _groups(variants: Sequence[Proposal], refusals: Refusals) -> Iterator[list[str]]:
    """The spellings of a word share a line, but for two that were refused as a pair.

    Engines do not chain lines.
    """
    groups_by_head: dict[str, list[list[str]]] = defaultdict(list)
    for head, word in sorted((variant.replacement, variant.typed) for variant in variants):
        for group in groups_by_head[head]:
            if _may_join(word, group, refusals):
                group.append(word)
                break
        else:  # no group takes it
            groups_by_head[head].append([head, word])
    for groups in groups_by_head.values():
        yield from groups


def _may_join(word: str, group: list[str], refusals: Refusals) -> bool:
    return not any(refusals.forbid(word, other) or refusals.forbid(other, word) for other in group)


def _escaped(words: str) -> str:
    single_spaced = " ".join(words.split())
    return _SYNTAX.sub(r"\\\g<0>", single_spaced)  # a backslash before each match
