"""Finds the collection's words in three passes: the text, Kiwi's readings, and how often each has a space in it."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.learning.candidates import PARTS, Candidates, runs_counted
from malmoi.corpus.learning.cut import Joined
from malmoi.corpus.learning.judge import Evidence, Judge, Verdict
from malmoi.corpus.learning.readings import Readings
from malmoi.korean.analyzer import UserWord
from malmoi.store.machine import Machine
from malmoi.store.stage import Context
from malmoi.store.stash import Stash
from malmoi.support.arrays import Array

LEARNED_WORDS = pa.schema(
    {"word": pa.string(), "count": pa.int64(), "tag": pa.string(), "parts": pa.list_(pa.string())}
)

_SMALL = 200_000  # runs; a smaller collection needs fewer documents for a word
_LEAST_OBJECTS = 0.012  # the share of runs with 을 or 를 that tells prose from titles


def learn_words(
    texts: Stash, analyses: Stash, user_words: Iterable[UserWord], context: Context
) -> pa.Table:
    """From each shard's normalised texts and morphemes. The commonest come first."""
    candidates = Candidates(context.spill(PARTS))
    for counted in context.machine.map(runs_counted, texts):
        candidates.add(counted)
    own = frozenset(word.form for word in user_words)
    shards = zip(texts, analyses, strict=True)
    verdicts = dict(_verdicts(candidates, shards, own, context.machine)) if candidates.runs else {}

    count_spaced = partial(_times_spaced, list(verdicts))
    spaced = sum(context.machine.map(count_spaced, texts), np.zeros(len(verdicts), np.int64))
    rows = [
        {"word": word, "count": verdict.times, "tag": verdict.tag, "parts": verdict.parts}
        for (word, verdict), times_spaced in zip(verdicts.items(), spaced, strict=True)
        if times_spaced <= verdict.most_spaced
    ]
    table = pa.Table.from_pylist(rows, LEARNED_WORDS)
    return table.sort_by([("count", "descending"), ("word", "ascending")])


def _verdicts(
    candidates: Candidates,
    shards: Iterable[tuple[pa.Table, pa.Table]],
    user_words: frozenset[str],
    machine: Machine,
) -> Iterator[tuple[str, Verdict]]:
    runs = candidates.runs
    least = 3 if runs < _SMALL else 5
    table = candidates.table(least, machine)
    counts = dict(zip(table["word"].to_pylist(), table["count"].to_pylist(), strict=True))
    has_particles = candidates.objects >= _LEAST_OBJECTS * runs
    if has_particles:  # most candidates are inflections, and need no closer look
        table = table.filter(pc.field("cased") > 0)
    if not len(table):
        return
    words = table["word"].combine_chunks()
    readings = Readings(words)
    for of_shard in machine.map(partial(_readings_in, words), shards):
        readings.add(of_shard)

    columns = [column.to_pylist() for column in table.columns]
    columns += [readings.listed.tolist(), readings.unlisted.tolist(), readings.as_name.tolist()]
    judge = Judge(runs, has_particles, counts, user_words)
    for row, others in readings.others(readings.spread() >= least):
        evidence = Evidence._make([*(column[row] for column in columns), others])
        if verdict := judge(evidence):
            yield evidence.word, verdict


def _readings_in(words: pa.Array, shard: tuple[pa.Table, pa.Table]) -> Readings:
    texts, morphemes = shard
    readings = Readings(words)
    if len(morphemes):
        readings.observe(Joined.of_shard(texts), morphemes)
    return readings


def _times_spaced(words: list[str], shard: pa.Table) -> Array:
    """How often each begins a run, but with a space somewhere in it."""
    from ahocorasick_rs import AhoCorasick

    patterns = [f" {word[:at]} {word[at:]}" for word in words for at in range(1, len(word))]
    word_of = np.repeat(np.arange(len(words)), [len(word) - 1 for word in words] or 0)
    text = " " + Joined.of_shard(shard).text.replace("\n", "\n ")
    matches = AhoCorasick(patterns).find_matches_as_indexes(text, overlapping=True)
    found = np.array([pattern for pattern, _, _ in matches], np.int64)
    return np.bincount(word_of[found], minlength=len(words))
