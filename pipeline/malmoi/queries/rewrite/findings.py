"""Decides which words of a query are replaced, and what is offered for the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from malmoi.corpus.settings import LONGEST_QUERY
from malmoi.queries.matching import Matcher
from malmoi.queries.path import Path
from malmoi.queries.rewrite.candidates.meaning import Meaning
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.edits import Edit, apply_edits, literally
from malmoi.queries.rewrite.guard import Guard
from malmoi.queries.rewrite.ranking import Candidate
from malmoi.queries.rewrite.readings import Readings
from malmoi.queries.rewrite.refusals import Refusals
from malmoi.queries.rewrite.rules import Rules
from malmoi.queries.rewrite.thesaurus import synonyms
from malmoi.queries.rewrite.unknown import Word, unknown_words

_WORTH_MENTIONING = 0.05  # the confidence at which a known word is listed with its candidates
_LIKELY = 0.8
_MAY_BE_MEANT = 0.2  # the probability of "meant as typed" at which synonyms are looked for
_MOST_FINDINGS = 50  # for one query
_MOST_BY_MEANING = 8  # words of one query


class Finding(NamedTuple):
    start: int  # in the normalised query
    end: int
    replacement: Candidate | None
    candidates: list[Candidate]  # the best first, blocked ones too


class Finder:
    def __init__(
        self,
        collection: Collection,
        matcher: Matcher,
        readings: Readings,
        meaning: Meaning,
        rules: Rules,
        refusals: Refusals,
        guard: Guard,
        threshold: float,
    ) -> None:
        self._collection = collection
        self._matcher = matcher
        self.readings = readings
        self.meaning = meaning
        self._rules = rules
        self._refusals = refusals
        self._guard = guard
        self._threshold = threshold

    def findings(self, path: Path, *, suggest: bool = True) -> list[Finding]:
        """In the query's order. Without `suggest`, no time is spent on synonyms that could not replace."""
        ruled = self._rules.edits(path)
        by_rule = [_by_rule(edit) for edit in ruled if edit.text]
        found = list(self._judged(path, ruled, suggest))
        # The result must still be a query that can be searched for.
        if any(_is_too_long(path, each) for each in (by_rule, by_rule + found)):
            by_rule, found = _only_offered(by_rule), _only_offered(found)
        if any(finding.replacement for finding in found) and self._lose_hits(path, by_rule, found):
            found = _only_offered(found)
        return sorted(by_rule + found, key=lambda finding: finding.start)

    def _judged(self, path: Path, ruled: Sequence[Edit], suggest: bool) -> Iterator[Finding]:
        text = path.normalized.text
        slips = [self.guarded(text, slip) for slip in self.readings.ranked(path)]
        slips = [slip for slip in slips if _is_free(slip, ruled)]
        unknown = unknown_words(path, self._collection)
        # Where they overlap, a likely slip comes before an unknown word, and that before a doubt.
        likely = [slip for slip in slips if slip.confidence >= _LIKELY or self._is_sure(slip)]
        doubts = [slip for slip in slips if slip.confidence >= _WORTH_MENTIONING]
        taken: list[Edit | Word | Candidate] = list(ruled)
        places: list[Word | Candidate] = [*likely, *unknown, *doubts]
        for place in places:
            if len(taken) - len(ruled) == _MOST_FINDINGS:
                return
            if not _is_free(place, taken):
                continue
            taken.append(place)
            typed = text[place.start : place.end]
            if replacement := self._rules.replacement(typed):  # inside an unspaced query
                yield _by_rule(Edit(place.start, place.end, replacement))
                continue
            candidates = [own for slip in slips if (own := _within(slip, place, text))]
            is_lacking = place in unknown[:_MOST_BY_MEANING]
            if isinstance(place, Word) and is_lacking and (suggest or place.lemma in synonyms()):
                candidates = self._with_synonyms(path, place, candidates)
            best = next(filter(self._is_sure, candidates), None)
            yield Finding(place.start, place.end, best, candidates)

    def _with_synonyms(self, path: Path, word: Word, slips: list[Candidate]) -> list[Candidate]:
        """They share what the slips leave of the probability."""
        is_meant = 1 - sum(slip.confidence for slip in slips if not slip.objection)
        if is_meant < _MAY_BE_MEANT:
            return slips
        text = path.normalized.text
        found = {slip.word: slip for slip in slips}
        for synonym in self.meaning.candidates(path, word):
            synonym = self.guarded(text, synonym, word.lemma)
            slip = found.get(synonym.word)
            confidence = is_meant * synonym.confidence + (slip.confidence if slip else 0)
            likelier = slip if slip and 2 * slip.confidence > confidence else synonym
            objection = synonym.objection or likelier.objection
            found[synonym.word] = replace(likelier, confidence=confidence, objection=objection)
        return sorted(found.values(), key=lambda candidate: -candidate.confidence)

    def guarded(self, text: str, candidate: Candidate, lemma: str = "") -> Candidate:
        """A blocked candidate keeps its share: a word so near its opposite is probably meant as typed."""
        typed = text[candidate.start : candidate.end].lower()
        if self._refusals.forbid_edit(text, candidate.edit):
            return replace(candidate, objection="refused")
        by_meaning = candidate.reason == "meaning"
        objection = self._guard.objection(lemma or typed, candidate.word, by_meaning=by_meaning)
        return replace(candidate, objection=objection) if objection else candidate

    def _is_sure(self, candidate: Candidate) -> bool:
        return candidate.is_allowed and candidate.confidence >= self._threshold

    def as_typed(self, path: Path, findings: Sequence[Finding]) -> Path:
        """The reading whose documents hold the query before it is rewritten."""
        replacements = [finding.replacement for finding in findings]
        slips = [each.edit for each in replacements if each and each.reason != "rule"]
        return literally(path, slips, is_prose=self._matcher.is_prose)

    def _lose_hits(self, path: Path, by_rule: list[Finding], found: list[Finding]) -> bool:
        """Each replacement was weighed among its neighbours only. The user's own rules may lose hits."""
        read = self._collection.queries.path
        if by_rule:
            before = self._matcher.hits(read(applied(path, by_rule)))
        else:
            before = self._matcher.hits(self.as_typed(path, found))
        after = self._matcher.hits(read(applied(path, by_rule + found)))
        loses_all = not after and not by_rule and self._matcher.hits(path) > 0
        return after < before or loses_all


def applied(path: Path, findings: Sequence[Finding]) -> str:
    return apply_edits(path, [found.replacement.edit for found in findings if found.replacement])


def _is_too_long(path: Path, findings: Sequence[Finding]) -> bool:
    return bool(findings) and len(applied(path, findings)) > LONGEST_QUERY


def _only_offered(findings: Sequence[Finding]) -> list[Finding]:
    return [finding._replace(replacement=None) for finding in findings]


def _by_rule(edit: Edit) -> Finding:
    candidate = Candidate(*edit, reason="rule", confidence=1.0)
    return Finding(edit.start, edit.end, candidate, [candidate])


def _is_free(place: Word | Candidate, taken: Sequence[Edit | Word | Candidate]) -> bool:
    return all(place.end <= other.start or other.end <= place.start for other in taken)


def _within(candidate: Candidate, place: Word | Candidate, text: str) -> Candidate | None:
    """The same change as one of that place, if it changes nothing outside it."""
    if candidate.end <= place.start or place.end <= candidate.start:
        return None
    changed = text[: candidate.start] + candidate.word + text[candidate.end :]
    before, after = text[: place.start], text[place.end :]
    word = changed[len(before) : len(changed) - len(after)]
    if not word or changed != before + word + after:
        return None
    return replace(candidate, start=place.start, end=place.end, word=word)
