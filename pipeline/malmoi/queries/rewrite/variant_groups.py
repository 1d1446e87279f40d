"""The other spellings of a word. The table pairs words by their sound alone, and rewriting judges each pair."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from malmoi.store.tables import Table

_LIKELY = 0.5

Row = dict[str, Any]


class VariantGroups:
    def __init__(self, variants: Table, same_word: Callable[[str, str], float]) -> None:
        self._same_word = cache(same_word)
        self.of = lru_cache(maxsize=1 << 15)(self._of)
        self.rows: list[Row] = variants.read().to_pylist()
        groups = defaultdict(list)
        for row in self.rows:
            groups[row["group"]].append(row)
        self._group_of = {row["word"]: rows for rows in groups.values() for row in rows}

    def confidence(self, row: Row) -> float:
        """That it is the same word as the usual spelling, after which its group is named."""
        if row["reason"] == "script":
            return float(row.get("confidence") or _LIKELY)  # 0.1.0 stored none
        return 1.0 if row["word"] == row["group"] else self._same_word(row["word"], row["group"])

    def _of(self, word: str) -> list[Row]:
        """The confidence of a spelling is its share of all occurrences. Across scripts, it is that of the pair."""
        group = [
            row
            for row in self._group_of.get(word, [])
            if row["reason"] == "script" or self.confidence(row) >= _LIKELY
        ]
        own = next((row for row in group if row["word"] == word), None)
        total = sum(row["count"] for row in group)
        others = []
        for row in group if own else ():
            if row is own:
                continue
            latin = [each for each in (row, own) if each and each["reason"] == "script"]
            is_script = len(latin) == 1
            confidence = self.confidence(latin[0]) if is_script else row["count"] / total
            reason = "script" if is_script else "spelling"
            others.append(
                {"word": row["word"], "reason": reason, "confidence": round(confidence, 3)}
            )
        return others
