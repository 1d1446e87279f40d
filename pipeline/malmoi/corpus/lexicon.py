"""What the collection holds, for looking up single words."""

from collections import defaultdict
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.jamo import is_korean
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array


class Lexicon:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        vocabulary = tables["vocabulary"].read()
        self.terms: list[str] = vocabulary["term"].to_pylist()
        self.pos: list[str] = vocabulary["pos"].to_pylist()
        self.counts: Array = vocabulary["count"].to_numpy()
        self.ids = dict(zip(self.terms, range(len(self.terms)), strict=True))

    def count(self, term: str) -> int:
        return int(self.counts[self.ids[term]]) if term in self.ids else 0

    @cached_property
    def compounds(self) -> dict[str, int]:
        """The words that Kiwi mostly cuts into several terms, each with its row of `words`."""
        part_counts = pc.list_value_length(self._words["parts"]).to_numpy()
        rows = np.flatnonzero(part_counts > 1)
        words = self._words["word"].take(rows).to_pylist()
        return dict(zip(words, rows.tolist(), strict=True))

    def compound_count(self, word: str) -> int:
        return int(self._word_counts[self.compounds[word]]) if word in self.compounds else 0

    def parts_of(self, word: str) -> list[str]:
        if word not in self.compounds:
            return []
        return list(self._words["parts"][self.compounds[word]].as_py())

    @cached_property
    def _words(self) -> pa.Table:
        return self._tables["words"].read()

    @cached_property
    def _word_counts(self) -> Array:
        return np.asarray(self._words["count"])

    @cached_property
    def parts(self) -> list[str]:
        return list(self._tables["parts"].read("part")["part"].unique().to_pylist())

    @cached_property
    def wholes(self) -> dict[str, list[int]]:
        """For a part, the ids of the terms that hold it: 만두 gives 왕만두."""
        parts = self._tables["parts"].read()
        wholes = defaultdict(list)
        for part, term in zip(parts["part"].to_pylist(), parts["term"].to_pylist(), strict=True):
            wholes[part].append(self.ids[term])
        return dict(wholes)

    @cached_property
    def function_words(self) -> set[str]:
        """Forms such as 이 and 수, which the term rules mostly drop."""
        return set(self._tables["function_words"].read()["word"].to_pylist())

    def split(self, word: str) -> list[str]:
        """The known terms that a word is when written with spaces, or nothing."""
        if word in self.compounds:
            return self.parts_of(word)
        splits = []
        for cut in range(2, len(word) - 1):
            first = word[:cut]
            second = word[cut:]
            if is_korean(first[-1]) and first in self.ids and second in self.ids:
                splits.append([first, second])
        # The split whose rarer half is commonest.
        return max(splits, key=lambda halves: min(map(self.count, halves)), default=[])
