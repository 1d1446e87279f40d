"""Finds the collection's words in three passes: the text, Kiwi's readings, and how often each has a space in it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.learning.candidates import PARTS, Candidates
from malmoi.corpus.learning.cut import Joined
from malmoi.corpus.learning.judge import Evidence, Judge, Verdict
from malmoi.corpus.learning.readings import Readings
from malmoi.corpus.learning.runs import code_points, runs_in
from malmoi.korean.analyzer import UserWord
from malmoi.store.stage import Context
from malmoi.support.arrays import Array

LEARNED_WORDS = pa.schema(
    {"word": pa.string(), "count": pa.int64(), "tag": pa.string(), "parts": pa.list_(pa.string())}
)

_SMALL = 200_000  # runs; a smaller collection needs fewer documents for a word
_LEAST_OBJECTS = 0.012  # the share of runs with 을 or 를 that tells prose from titles


class Learner:
    def __init__(self, user_words: Iterable[UserWord], context: Context) -> None:
        self._user_words = frozenset(word.form for word in user_words)
        self._scratch = context.scratch
        self._candidates = Candidates(context.spill(PARTS))
        self._starts: list[Array] = []

    def read(self, texts: list[str]) -> None:
        """Take in a shard's normalised texts."""
        joined = Joined.of(texts)
        self._path(len(self._starts)).write_bytes(joined.text.encode())
        self._starts.append(joined.starts)
        self._candidates.count(runs_in(code_points(joined.text)))

    def texts(self) -> Iterator[Joined]:
        """What `read` was given."""
        for shard, starts in enumerate(self._starts):
            yield Joined(self._path(shard).read_bytes().decode(), starts)

    def words(self, shards: Iterable[pa.Table]) -> pa.Table:
        """From each shard's morphemes. The commonest come first."""
        verdicts = dict(self._verdicts(shards)) if self._candidates.runs else {}
        spaced = self._times_spaced(list(verdicts))
        rows = [
            {"word": word, "count": verdict.times, "tag": verdict.tag, "parts": verdict.parts}
            for (word, verdict), times_spaced in zip(verdicts.items(), spaced, strict=True)
            if times_spaced <= verdict.most_spaced
        ]
        table = pa.Table.from_pylist(rows, LEARNED_WORDS)
        return table.sort_by([("count", "descending"), ("word", "ascending")])

    def _verdicts(self, shards: Iterable[pa.Table]) -> Iterator[tuple[str, Verdict]]:
        runs = self._candidates.runs
        least = 3 if runs < _SMALL else 5
        table = self._candidates.table(least)
        counts = dict(zip(table["word"].to_pylist(), table["count"].to_pylist(), strict=True))
        has_particles = self._candidates.objects >= _LEAST_OBJECTS * runs
        if has_particles:  # most candidates are inflections, and need no closer look
            table = table.filter(pc.field("cased") > 0)
        if not len(table):
            return
        readings = Readings(table["word"].combine_chunks())
        for texts, morphemes in zip(self.texts(), shards, strict=True):
            if len(morphemes):
                readings.observe(texts, morphemes)

        columns = [column.to_pylist() for column in table.columns]
        columns += [readings.listed.tolist(), readings.unlisted.tolist(), readings.as_name.tolist()]
        judge = Judge(runs, has_particles, counts, self._user_words)
        for row, others in readings.others(readings.spread() >= least):
            evidence = Evidence._make([*(column[row] for column in columns), others])
            if verdict := judge(evidence):
                yield evidence.word, verdict

    def _times_spaced(self, words: list[str]) -> Array:
        """How often each begins a run, but with a space somewhere in it."""
        from ahocorasick_rs import AhoCorasick

        patterns = [f" {word[:at]} {word[at:]}" for word in words for at in range(1, len(word))]
        word_of = np.repeat(np.arange(len(words)), [len(word) - 1 for word in words] or 0)
        search = AhoCorasick(patterns)
        counts = np.zeros(len(words), np.int64)
        for joined in self.texts():
            text = " " + joined.text.replace("\n", "\n ")
            matches = search.find_matches_as_indexes(text, overlapping=True)
            found = np.array([pattern for pattern, _, _ in matches], np.int64)
            counts += np.bincount(word_of[found], minlength=len(words))
        return counts

    def _path(self, shard: int) -> Path:
        return self._scratch / f"texts-{shard}.txt"
