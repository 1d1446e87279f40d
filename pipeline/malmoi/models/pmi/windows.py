"""Counts the terms that stand near each other in a sentence."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from malmoi.corpus.term_ids import TermIds
from malmoi.models.pmi.pairs import Pairs
from malmoi.models.tally import Counted, Tally, sorted_by_key
from malmoi.store.stage import Context
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, changes, count_distinct

EVENTS_AT_ONCE = 3_000_000


class _Stretch(NamedTuple):
    sentence: Array
    term: Array
    starts: int  # how many of its positions begin an event; the others only end one


def within_window(
    tables: Tables,
    shards: Iterable[TermIds],
    window: int,
    min_count: int,
    context: Context,
    *,
    ordered: bool,
) -> Iterator[Pairs]:
    """An event is a pair of positions. Without order, each pair stands for both of its orders."""
    terms = tables["vocabulary"].rows
    events = np.zeros((2, terms), np.int64)  # by side and term
    tally = Tally(context, most_keys=tables["terms"].rows * window)
    stretches = _stretches(shards, window)
    for keys, count in context.machine.map(partial(_counted, window, ordered=ordered), stretches):
        np.add.at(events[0], keys >> 32, count)
        np.add.at(events[1], keys & 0xFFFFFFFF, count)
        tally.add(keys, count)

    frequent = tally.sums(min_count)
    if not ordered:
        frequent = map(_with_mirror_images, frequent)
        events[:] = events.sum(axis=0)
    most_pairs = np.minimum(events[0] // min_count, terms)
    as_a, as_b = events.astype(np.float64)
    for a, b, count in sorted_by_key(frequent, most_pairs, context):
        yield Pairs(a, b, count, as_a, as_b, as_a.sum())


def _stretches(shards: Iterable[TermIds], window: int) -> Iterator[_Stretch]:
    starts = max(1, EVENTS_AT_ONCE // window)
    for shard in shards:
        sentence = np.cumsum(changes(shard.doc, shard.sentence), dtype=np.int32)
        for first in range(0, len(sentence), starts):
            rows = slice(first, first + starts + window)
            yield _Stretch(sentence[rows], shard.term[rows], starts)


def _counted(window: int, stretch: _Stretch, *, ordered: bool) -> Counted:
    return count_distinct(np.concatenate(list(_keys(window, stretch, ordered=ordered))))


def _keys(window: int, stretch: _Stretch, *, ordered: bool) -> Iterator[Array]:
    """`a << 32 | b` for each event. Without order, `a` is the lower id."""
    term = stretch.term.astype(np.int64)
    for distance in range(1, window + 1):
        later = slice(distance, distance + stretch.starts)
        b = term[later]
        a = term[: len(b)]
        together = (stretch.sentence[: len(b)] == stretch.sentence[later]) & (a != b)
        if ordered:
            yield (a << 32 | b)[together]
        else:
            yield (np.minimum(a, b) << 32 | np.maximum(a, b))[together]


def _with_mirror_images(pairs: Counted) -> Counted:
    keys, count = pairs
    return np.append(keys, (keys & 0xFFFFFFFF) << 32 | keys >> 32), np.tile(count, 2)
