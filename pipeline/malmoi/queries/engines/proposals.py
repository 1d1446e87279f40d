"""Gathers the pairs of words that a search engine could treat as one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from malmoi.queries.rewrite.model import Rewriter
from malmoi.queries.rewrite.refusals import Refusals
from malmoi.queries.rewrite.review import Kind, as_typed
from malmoi.queries.rewrite.settings import RewriteSettings
from malmoi.store.tables import Table

_WORTH_A_LOOK = 0.05  # the least confidence of a suggestion that is listed for review


@dataclass(frozen=True)
class Proposal:
    typed: str
    replacement: str
    kind: Kind
    reason: str
    exported: bool = True
    accepted: bool | None = None  # None: nobody has decided
    confidence: float | None = None
    searches: int = 0

    @property
    def key(self) -> tuple[str, str, str]:
        """A variant is the same pair whichever of its spellings is the commoner tonight."""
        a, b = self.typed, self.replacement.lower()
        return (min(a, b), max(a, b), self.kind) if self.kind == "variant" else (a, b, self.kind)


def proposals(
    rewriter: Rewriter, variants: Table, settings: RewriteSettings, log: Mapping[str, int]
) -> list[Proposal]:
    """Each pair once, the most searched first. The decided ones stay, so that the next review file is complete."""
    found = [
        Proposal(typed, replacement, "rewrite", "rule") for typed, replacement in settings.rules
    ]
    found += [
        Proposal(
            row["word"], row["group"], "variant", row["reason"], exported=row["reason"] != "script"
        )
        for row in variants.read().to_pylist()
        if row["word"] != row["group"]
    ]
    pairs = {proposal.key: proposal for proposal in [*found, *_from_log(rewriter, log)]}
    refusals, protected = Refusals(settings.review), set(map(as_typed, settings.protected))
    pairs = {key: p for key, p in pairs.items() if not _is_refused(p, refusals)}
    for typed, replacement, kind, accepted in settings.review:
        decided = Proposal(typed, replacement, kind, "review", exported=accepted, accepted=accepted)
        known = pairs.get(decided.key, decided)
        pairs[decided.key] = replace(decided, confidence=known.confidence, searches=known.searches)
    checked = (
        p if _may_export(p, protected, refusals) else replace(p, exported=False)
        for p in pairs.values()
    )
    return sorted(checked, key=lambda proposal: (proposal.accepted is not None, -proposal.searches))


def _from_log(rewriter: Rewriter, log: Mapping[str, int]) -> Iterator[Proposal]:
    """A synonym knows no context, so it is exported only if most searches for the word are rewritten that way."""
    searches: Counter[str] = Counter()
    replaced: Counter[tuple[str, str]] = Counter()
    offers = defaultdict(list)
    for query, count in log.items():
        for word in rewriter(query, suggest=False)["unknown"]:
            typed = as_typed(word["text"])
            searches[typed] += count
            if word["replacement"]:
                replaced[typed, word["replacement"]] += count
            if (
                word["candidates"]
                and (best := word["candidates"][0])["confidence"] >= _WORTH_A_LOOK
            ):
                offers[typed, best["word"]].append((best["confidence"], best["reason"]))
    for (typed, replacement), offered in sorted(offers.items()):
        confidence, reason = max(offered)
        is_usual = 2 * replaced[typed, replacement] > searches[typed]
        yield Proposal(
            typed, replacement, "rewrite", reason, is_usual, None, confidence, searches[typed]
        )


def _is_refused(proposal: Proposal, refusals: Refusals) -> bool:
    a, b = proposal.typed, proposal.replacement
    return refusals.forbid(a, b) or (proposal.kind == "variant" and refusals.forbid(b, a))


def _may_export(proposal: Proposal, protected: set[str], refusals: Refusals) -> bool:
    words = (proposal.typed, proposal.replacement.lower())
    replaced = words if proposal.kind == "variant" else words[:1]
    # A tokenizer leaves nothing of a word of signs only, and the engine then rejects the whole file.
    has_letters = all(any(map(str.isalnum, word)) for word in words)
    return has_letters and protected.isdisjoint(replaced) and not _is_refused(proposal, refusals)
