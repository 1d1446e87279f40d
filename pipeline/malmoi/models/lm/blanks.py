"""Finds the tokens that best fill a blank, given what stands on both sides of it."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from malmoi.models.lm.ngrams import NgramTable
from malmoi.models.lm.tokens import END
from malmoi.support.arrays import offsets_of, top

_FROM_EACH_SIDE = 300
_BRANCHES = 12  # continuations that are followed one token further
_LONGEST = 3  # tokens

Fill = tuple[int, ...]


def ranked_fills(
    table: NgramTable,
    left: Sequence[int],
    right: Sequence[int],
    is_word: Callable[[Fill], bool],
    longest: int = _LONGEST,
) -> list[tuple[Fill, float]]:
    """`left` begins with <s>. Each fill comes with its share of the probability of all that were tried."""
    forward, backward = (
        list(_after(table, list(left), longest)),
        list(_before(table, right[0], longest)),
    )
    # What follows the left side may also lead up to the right one: 이 + 가 in "먹었는데 ___ 시려서".
    bridged = [
        a + b for a in forward[:40] for b in backward[:40] if len(a) == len(b) == 1 < longest
    ]
    fills = sorted(
        {fill for fill in [*forward, *backward, *bridged] if min(fill) > END and is_word(fill)}
    )
    if not fills:
        return []
    sentences = [[*left, *fill, *right] for fill in fills]
    log_probs = table.log_probs(
        np.array([token for sentence in sentences for token in [*sentence, END]])
    )
    starts = offsets_of(np.array([len(sentence) + 1 for sentence in sentences]))
    # The closing </s> only separates the sentences: the text may go on.
    scores = np.array(
        [
            log_probs[start + len(left) : stop - 1].sum()
            for start, stop in itertools.pairwise(starts)
        ]
    )
    if not np.isfinite(scores.max()):
        return []
    odds = 10 ** (scores - scores.max())
    return [(fills[i], float(odds[i] / odds.sum())) for i in top(odds, len(odds)) if odds[i]]


def _after(
    table: NgramTable, left: list[int], longest: int, width: int = _FROM_EACH_SIDE
) -> Iterator[Fill]:
    best = [token for token in top(table.next_log_probs(left), width).tolist() if token > END]
    yield from ((token,) for token in best)
    for token in best[: min(width // 3, _BRANCHES)] if longest > 1 else []:
        yield from ((token, *rest) for rest in _after(table, [*left, token], longest - 1, width=9))


def _before(table: NgramTable, token: int, longest: int) -> Iterator[Fill]:
    """The contexts in which the token was seen, the commonest first."""
    for order in range(2, min(table.settings.order, longest + 1) + 1):
        rows = table.rows_of(order)
        seen = rows.start + np.flatnonzero(table.token[rows] == token)
        yield from (
            table.spelled_out(row)[:-1]
            for row in seen[top(table.count[seen], _FROM_EACH_SIDE)].tolist()
        )
