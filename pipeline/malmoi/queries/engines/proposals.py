"""Gathers the pairs of words that a search engine could treat as one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from malmoi.queries.rewrite.model import Rewriter
from malmoi.queries.rewrite.refusals import Refusals
from malmoi.queries.rewrite.review import Kind, PairKey, as_typed, pair_key
from malmoi.queries.rewrite.settings import RewriteSettings
from malmoi.queries.rewrite.variant_groups import VariantGroups

_SAME_WORD = 0.92  # the least confidence of a variant that is exported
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
    def key(self) -> PairKey:
        return pair_key(self.typed, self.replacement, self.kind)


def proposals(
    rewriter: Rewriter, settings: RewriteSettings, log: Mapping[str, int]
) -> list[Proposal]:
    """Each pair once, the most searched first.

    The decided ones stay, so that the next review file is complete.
    """
    found = [*_from_rules(settings), *_from_variants(rewriter.variants), *_from_log(rewriter, log)]
    refusals = Refusals(settings.review)
    protected = {as_typed(word) for word in settings.protected}

    pairs = {proposal.key: proposal for proposal in found}
    pairs = {key: pair for key, pair in pairs.items() if not _is_refused(pair, refusals)}

    # A decision takes the place of its proposal, and keeps that one's evidence.
    for typed, replacement, kind, accepted in settings.review:
        decided = Proposal(typed, replacement, kind, "review", exported=accepted, accepted=accepted)
        known = pairs.get(decided.key, decided)
        pairs[decided.key] = replace(decided, confidence=known.confidence, searches=known.searches)

    checked = []
    for proposal in pairs.values():
        if _may_export(proposal, protected, refusals):
            checked.append(proposal)
        else:
            checked.append(replace(proposal, exported=False))
    return sorted(checked, key=_review_order)


def _review_order(proposal: Proposal) -> tuple[bool, int]:
    is_decided = proposal.accepted is not None
    return is_decided, -proposal.searches


def _from_rules(settings: RewriteSettings) -> Iterator[Proposal]:
    for typed, replacement in settings.rules:
        yield Proposal(typed, replacement, "rewrite", "rule")


def _from_variants(variants: VariantGroups) -> Iterator[Proposal]:
    for row in variants.rows:
        word, usual, reason = row["word"], row["group"], row["reason"]
        if word != usual:
            confidence = round(variants.confidence(row), 3)
            exported = reason != "script" and confidence >= _SAME_WORD
            yield Proposal(word, usual, "variant", reason, exported, confidence=confidence)


def _from_log(rewriter: Rewriter, log: Mapping[str, int]) -> Iterator[Proposal]:
    """A synonym knows no context.

    So it is exported only if most searches for the word are rewritten that way.
    """
    searches: Counter[str] = Counter()
    replaced: Counter[tuple[str, str]] = Counter()
    offers = defaultdict(list)
    for query, count in log.items():
        unknown = rewriter(query, suggest=False)["unknown"]
        # A word that the collection holds may be right in most of its queries.
        terms = {step.term for step in rewriter.collection.queries.path(query).steps}
        for typed in terms | {as_typed(word["text"]) for word in unknown}:
            searches[typed] += count
        for word in unknown:
            typed = as_typed(word["text"])
            if word["replacement"]:
                replaced[typed, word["replacement"]] += count
            if not word["candidates"]:
                continue
            best = word["candidates"][0]
            if best["confidence"] >= _WORTH_A_LOOK:
                offers[typed, best["word"]].append((best["confidence"], best["reason"]))

    for (typed, replacement), offered in sorted(offers.items()):
        confidence, reason = max(offered)
        is_usual = 2 * replaced[typed, replacement] > searches[typed]
        yield Proposal(
            typed,
            replacement,
            "rewrite",
            reason,
            exported=is_usual,
            confidence=confidence,
            searches=searches[typed],
        )


def _is_refused(proposal: Proposal, refusals: Refusals) -> bool:
    if refusals.forbid(proposal.typed, proposal.replacement):
        return True
    # Variants replace each other, so a refusal in either direction counts.
    return proposal.kind == "variant" and refusals.forbid(proposal.replacement, proposal.typed)


def _may_export(proposal: Proposal, protected: set[str], refusals: Refusals) -> bool:
    words = (proposal.typed, proposal.replacement.lower())
    replaced = words if proposal.kind == "variant" else words[:1]
    # A tokenizer leaves nothing of a word of signs only,
    # and the engine then rejects the whole file.
    has_letters = all(_has_letter_or_digit(word) for word in words)
    return has_letters and protected.isdisjoint(replaced) and not _is_refused(proposal, refusals)


def _has_letter_or_digit(word: str) -> bool:
    return any(character.isalnum() for character in word)
