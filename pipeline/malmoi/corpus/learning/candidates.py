"""The strings that keep standing alone or before a particle, from the text alone."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.learning.cut import Joined
from malmoi.corpus.learning.runs import NO_TAIL, TAIL_LIST, runs_in, splits_of
from malmoi.store.machine import Machine
from malmoi.store.spill import Spill
from malmoi.support.arrays import code_points, count_distinct

PARTS = 256  # by first syllable, so that a word meets all its forms in one part
_GROUP_BYTES = 4_000_000

_CASES = sorted({tail.case for tail in TAIL_LIST})  # the first is "", for none
# By tail. The last entry serves NO_TAIL.
_CASE_OF_TAIL = np.array([*(_CASES.index(tail.case) for tail in TAIL_LIST), 0])
_IS_OBJECT = np.array([*(tail.case == "JKO" for tail in TAIL_LIST), False])


def runs_counted(shard: pa.Table) -> pa.Table:
    runs = runs_in(code_points(Joined.of_shard(shard).text))
    distinct = runs.text.dictionary
    counts = np.bincount(runs.text.indices, minlength=len(distinct))
    return pa.table({"run": distinct, "count": counts, "part": runs.first_syllables() % PARTS})


class Candidates:
    def __init__(self, spill: Spill) -> None:
        self._spill = spill
        self.runs = 0
        self.objects = 0  # the runs that end in 을 or 를; known once `table` has run

    def add(self, counted: pa.Table) -> None:
        """What `runs_counted` gave for a shard."""
        self._spill.add(counted.drop_columns("part"), counted["part"].to_numpy())
        self.runs += int(counted["count"].to_numpy().sum())

    def table(self, least: int, machine: Machine) -> pa.Table:
        """In the order of `word`: its `count`, how often it is `bare` or `cased`, and in how many `cases`."""
        groups = self._spill.groups(_GROUP_BYTES)
        tables, objects = zip(*machine.map(partial(_of_group, least), groups), strict=True)
        self.objects = sum(objects)
        return pa.concat_tables(tables).sort_by("word").combine_chunks()


def _of_group(least: int, group: pa.Table) -> tuple[pa.Table, int]:
    """Its candidates, and how many of its runs are objects."""
    runs = group.group_by("run").aggregate([("count", "sum")])
    splits = splits_of(runs["run"].combine_chunks())
    count = runs["count_sum"].to_numpy()[splits["run"].to_numpy()]
    tail = splits["tail"].to_numpy()
    objects = int(count[_IS_OBJECT[tail]].sum())

    words = splits["word"].combine_chunks().dictionary_encode()
    word = words.indices.to_numpy().astype(np.int64)
    size = len(words.dictionary)
    case = _CASE_OF_TAIL[tail]
    word_cases, _ = count_distinct((word * len(_CASES) + case)[case > 0])
    columns = {
        "word": words.dictionary,
        "count": np.bincount(word, count, size).astype(np.int64),
        "bare": np.bincount(word, count * (tail == NO_TAIL), size).astype(np.int64),
        "cased": np.bincount(word, count * (case > 0), size).astype(np.int64),
        "cases": np.bincount(word_cases // len(_CASES), minlength=size),
    }
    return pa.table(columns).filter(pc.field("count") >= least), objects
