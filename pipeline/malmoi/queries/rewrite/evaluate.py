"""Scores rewriting on a user's own pairs: a query as typed, and what it should become."""

from collections import Counter
from pathlib import Path

from malmoi.corpus.word_lists import clean
from malmoi.inputs.cases import read_pairs
from malmoi.queries.rewrite.model import Rewriter


def evaluate_rewrite(rewriter: Rewriter, path: Path) -> dict[str, float | None]:
    """A pair whose two sides are equal says that the query must stay as it is."""
    seen: Counter[str] = Counter()
    for entry in read_pairs(path):
        query, right = entry.cells
        expected = clean(right)
        result = rewriter(query, suggest=False)
        is_changed, is_right = result["rewritten"] != query, clean(result["rewritten"]) == expected
        if clean(query) == expected:
            seen.update(correct=1, damaged=is_changed)
            continue
        ranks = [
            rank
            for word in result["unknown"]
            for rank, offer in enumerate(word["candidates"])
            if clean(query[: word["start"]] + offer["word"] + query[word["end"] :]) == expected
        ]
        seen.update(
            wrong=1,
            replaced=is_changed,
            right=is_right,
            first=is_right or 0 in ranks,
            five=is_right or bool(ranks),
        )

    def share(part: str, whole: str) -> float | None:
        return seen[part] / seen[whole] if seen[whole] else None

    return {
        "pairs": seen["wrong"] + seen["correct"],
        "right_first": share("first", "wrong"),
        "right_in_five": share("five", "wrong"),
        "replaced": share("replaced", "wrong"),
        "replacements_right": share("right", "replaced"),
        "correct_queries_changed": share("damaged", "correct"),
    }
