"""Step 5: smooths one order after another, and hands each n-gram what it takes from its suffix.

That is its last token, which context it shares with its neighbours, and the lower probability.
An n-gram leaves them once for each token that precedes it. Sorted by that token, these heirs are
the n-grams of the next order, in the order in which they were counted.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from malmoi.models.lm.counts import Counts
from malmoi.models.lm.discounts import discounts_of
from malmoi.models.lm.settings import LmSettings
from malmoi.models.lm.smoothing import Ngrams, Smoother
from malmoi.models.lm.sorting import Sorter
from malmoi.models.lm.workspace import Tape, Workspace
from malmoi.support.arrays import Array
from malmoi.support.jit import jit

# The columns of an heir: its first token, a number for its suffix's context, its last token,
# and its suffix's probability, a float64 that takes two.
_FIRST, _CONTEXT, _TOKEN, _LOWER = range(4)
_WIDTH = 5


@dataclass(frozen=True)
class Estimates:
    """Of the n-grams of one order, in alphabetical order."""

    order: int
    context: Tape  # numbered from 0, among the n-grams of the order below that something follows
    token: Tape
    count: Tape
    log_prob: Tape
    log_unseen: Tape  # by context
    log_unseen_if_empty: float  # for the other n-grams of the order below


@dataclass(frozen=True)
class _Block:
    """The n-grams of whole contexts."""

    heirs: Array
    bounds: Array  # of the contexts
    first_context: int
    count: Array
    preceded: Array


@dataclass(frozen=True)
class _Smoothed:
    context: Array
    token: Array
    probability: Array
    preceded: Array
    log_prob: Array
    log_unseen: Array


def estimate(
    orders: Iterable[Counts],
    vocabulary: int,
    settings: LmSettings,
    sorter: Sorter,
    workspace: Workspace,
) -> Iterator[Estimates]:
    heirs: Iterable[Array] = [_unigrams(vocabulary)]
    for counts in orders:
        discounts = discounts_of(counts, workspace.block)
        smoother = Smoother(settings, counts.order, vocabulary - 1, discounts)
        estimates = Estimates(
            order=counts.order,
            context=workspace.tape(),
            token=workspace.tape(),
            count=counts.count,
            log_prob=workspace.tape(np.float32),
            log_unseen=workspace.tape(np.float32),
            log_unseen_if_empty=_log10(np.array([smoother.unseen_in_empty_context]))[0],
        )
        smoothed = workspace.machine.map(partial(_smoothed, smoother), _blocks(heirs, counts))
        unsorted = _heirs(_recorded(smoothed, estimates), counts.preceding, workspace.block)
        heirs = sorter.sorted(unsorted, _WIDTH)
        yield estimates


def _unigrams(vocabulary: int) -> Array:
    """They share one context, and the distribution below them is uniform over all tokens but <s>."""
    heirs = np.zeros((vocabulary, _WIDTH), np.int32)
    heirs[:, _TOKEN] = np.arange(vocabulary)
    heirs[:, _LOWER:] = np.array([1 / (vocabulary - 1)]).view(np.int32)
    return heirs


def _blocks(sorted_heirs: Iterable[Array], counts: Counts) -> Iterator[_Block]:
    start = contexts = 0
    for heirs in _whole_contexts(sorted_heirs):
        stop = start + len(heirs)
        bounds = _context_bounds(heirs)
        preceded = counts.preceded.read(start, stop)
        yield _Block(heirs, bounds, contexts, counts.count.read(start, stop), preceded)
        start = stop
        contexts += len(bounds) - 1


def _whole_contexts(blocks: Iterable[Array]) -> Iterator[Array]:
    """Moves the end of a block to the next where a context goes on there."""
    held = np.zeros((0, _WIDTH), np.int32)
    for block in blocks:
        if len(held) and (held[-1, :_TOKEN] == block[0, :_TOKEN]).all():
            cut = _context_bounds(held)[-2]
            block = np.concatenate([held[cut:], block])
            held = held[:cut]
        if len(held):
            yield held
        held = block
    if len(held):
        yield held


@jit
def _context_bounds(heirs: Array) -> Array:
    bounds = np.zeros(len(heirs) + 1, np.int32)
    contexts = 1
    for i in range(1, len(heirs)):
        bounds[contexts] = i
        has_other_start = heirs[i, _FIRST] != heirs[i - 1, _FIRST]
        contexts += has_other_start | (heirs[i, _CONTEXT] != heirs[i - 1, _CONTEXT])
    bounds[contexts] = len(heirs)
    return bounds[: contexts + 1]


def _smoothed(smoother: Smoother, block: _Block) -> _Smoothed:
    token = block.heirs[:, _TOKEN].copy()
    lower = block.heirs[:, _LOWER:].view(np.float64)[:, 0].copy()
    found = smoother.estimate(Ngrams(block.bounds, block.count, block.preceded, lower))
    context = np.zeros(len(token), np.int32)
    context[block.bounds[1:-1]] = 1
    context[0] = block.first_context
    np.cumsum(context, out=context)
    logs = _log10(found.probability), _log10(found.unseen)
    return _Smoothed(context, token, found.probability, block.preceded, *logs)


def _recorded(blocks: Iterable[_Smoothed], estimates: Estimates) -> Iterator[_Smoothed]:
    for block in blocks:
        estimates.context.append(block.context)
        estimates.token.append(block.token)
        estimates.log_prob.append(block.log_prob)
        estimates.log_unseen.append(block.log_unseen)
        yield block


def _heirs(blocks: Iterable[_Smoothed], preceding: Tape, at_once: int) -> Iterator[Array]:
    """A block can have many times as many heirs as n-grams, so they come a few at a time."""
    for block in blocks:
        halves = block.probability.view(np.int32).reshape(-1, 2)
        ends = np.cumsum(block.preceded)  # of each n-gram's heirs
        for start in range(0, ends[-1], at_once):
            first_tokens = preceding.take(min(at_once, int(ends[-1]) - start))
            heirs = np.empty((len(first_tokens), _WIDTH), np.int32)
            rows = slice(ends.searchsorted(start), None)
            estate = block.context[rows], block.token[rows], halves[rows]
            _bequeath(*estate, ends[rows], start, first_tokens, heirs)
            yield heirs


@jit
def _bequeath(
    context: Array,
    token: Array,
    halves: Array,
    ends: Array,
    start: int,
    first_tokens: Array,
    heirs: Array,
) -> None:
    row = 0
    for i in range(len(heirs)):
        while ends[row] <= start + i:
            row += 1
        heirs[i, _FIRST] = first_tokens[i]
        heirs[i, _CONTEXT] = context[row]
        heirs[i, _TOKEN] = token[row]
        heirs[i, _LOWER] = halves[row, 0]
        heirs[i, _LOWER + 1] = halves[row, 1]


def _log10(probability: Array) -> Array:
    with np.errstate(divide="ignore"):
        logs: Array = np.log10(probability, dtype=np.float32)
    return logs
