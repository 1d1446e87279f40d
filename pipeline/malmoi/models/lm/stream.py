"""Step 1: numbers the tokens, and turns the collection into a stream of those numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.models.lm.settings import Unit
from malmoi.models.lm.tokens import MARKS, between_marks, token_shards
from malmoi.models.lm.workspace import Tape, Workspace
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, codes_and_values, numbered


@dataclass(frozen=True)
class Stream:
    tokens: pa.Array  # by id: the marks, then the rest in alphabetical order
    frequency: Array  # by id
    numbers: Tape  # the sentences between their marks, with tokens numbered as they were met
    id_of: Array  # by such a number

    def blocks(self, size: int) -> Iterator[Array]:
        """The ids. It can be gone through once."""
        while len(numbers := self.numbers.take(size)):
            yield self.id_of.take(numbers)


def token_stream(tables: Tables, unit: Unit, workspace: Workspace) -> Stream:
    number_of = {mark: number for number, mark in enumerate(MARKS)}
    tape = workspace.tape()
    frequency = np.zeros(len(MARKS), np.int64)
    for shard in token_shards(tables, unit, workspace.machine.map):
        codes, texts = codes_and_values(shard.text)
        known = numbered(texts.to_pylist(), number_of)
        numbers = between_marks(known.take(codes), shard.begins_sentence)
        tape.append(numbers)
        earlier = frequency
        frequency = np.bincount(numbers, minlength=len(number_of))
        frequency[: len(earlier)] += earlier

    met = pa.array(list(number_of), pa.string())
    alphabetical = pc.sort_indices(met[len(MARKS) :]).to_numpy().astype(np.int64)
    by_id = np.append(np.arange(len(MARKS)), alphabetical + len(MARKS))
    return Stream(met.take(by_id), frequency[by_id], tape, np.argsort(by_id).astype(np.int32))
