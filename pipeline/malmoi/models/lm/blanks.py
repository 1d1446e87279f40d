"""Finds the tokens that best fill a blank, given what stands on both sides of it."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from malmoi.models.lm.ngrams import NgramTable
from malmoi.models.lm.tokens import END
from malmoi.support.arrays import Array, offsets_of, top

_FROM_EACH_SIDE = 300
_BRANCHES = 12  # continuations that are followed one token further
_BRANCH_WIDTH = 9  # tokens that are tried after each of those
_BRIDGED = 40  # candidates of each side that are tried in pairs
_LONGEST = 3  # tokens

Fill = tuple[int, ...]


def ranked_fills(
    table: NgramTable,
    left: Sequence[int],
    right: Sequence[int],
    is_word: Callable[[Fill], bool],
    longest: int = _LONGEST,
) -> list[tuple[Fill, float]]:
    """Each fill comes with its share of the probability of all that were tried.

    `left` begins with <s>.
    """
    candidates = _candidates(table, left, right, longest)
    fills = sorted(fill for fill in candidates if min(fill) > END and is_word(fill))
    if not fills:
        return []
    scores = _scores(table, left, fills, right)
    if not np.isfinite(scores.max()):
        return []
    odds = 10 ** (scores - scores.max())
    total = odds.sum()
    return [(fills[i], float(odds[i] / total)) for i in top(odds, len(odds)) if odds[i]]


def _candidates(
    table: NgramTable, left: Sequence[int], right: Sequence[int], longest: int
) -> set[Fill]:
    forward = list(_after(table, list(left), longest))
    backward = list(_before(table, right[0], longest))
    candidates = {*forward, *backward}
    if longest > 1:
        # What follows the left side may also lead up to the right one:
        # 이 + 가 in "먹었는데 ___ 시려서".
        for first, second in itertools.product(forward[:_BRIDGED], backward[:_BRIDGED]):
            if len(first) == len(second) == 1:
                candidates.add(first + second)
    return candidates


def _scores(
    table: NgramTable, left: Sequence[int], fills: list[Fill], right: Sequence[int]
) -> Array:
    """For each fill, log10 P of it and the right side, given the left side."""
    sentences = [[*left, *fill, *right, END] for fill in fills]
    stream = np.array(list(itertools.chain.from_iterable(sentences)))
    log_probs = table.log_probs(stream)
    bounds = offsets_of(np.array([len(sentence) for sentence in sentences]))
    scores = []
    for start, stop in itertools.pairwise(bounds):
        # The closing </s> only separates the sentences: the text may go on.
        scores.append(log_probs[start + len(left) : stop - 1].sum())
    return np.array(scores)


def _after(
    table: NgramTable, left: list[int], longest: int, width: int = _FROM_EACH_SIDE
) -> Iterator[Fill]:
    """The likeliest continuations, the single tokens first."""
    likeliest = top(table.next_log_probs(left), width).tolist()
    tokens = [token for token in likeliest if token > END]
    for token in tokens:
        yield (token,)
    if longest > 1:
        branches = min(width // 3, _BRANCHES)
        for token in tokens[:branches]:
            for rest in _after(table, [*left, token], longest - 1, _BRANCH_WIDTH):
                yield (token, *rest)


def _before(table: NgramTable, token: int, longest: int) -> Iterator[Fill]:
    """The contexts in which the token was seen, the commonest first."""
    highest_order = min(table.settings.order, longest + 1)
    for order in range(2, highest_order + 1):
        rows = table.commonest_ending_in(token, order, _FROM_EACH_SIDE)
        for ngram in table.spelled_out(rows, order).tolist():
            yield tuple(ngram[:-1])
