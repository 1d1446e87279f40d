"""Trains skip-gram on any number of threads, with the same result: every random number
follows from the round."""

import math
from functools import partial

import numpy as np

from malmoi.models.vectors.checkpoint import Checkpoint
from malmoi.models.vectors.composing import Composer
from malmoi.models.vectors.kernel import train_cells
from malmoi.models.vectors.plan import Plan
from malmoi.models.vectors.rounds import PairSampler, Round
from malmoi.models.vectors.threads import Threads
from malmoi.store.stage import Context
from malmoi.support.arrays import Array
from malmoi.support.simd import zero_rows

_ROUND_PAIRS = 1_500_000  # at most; enough that threads rarely wait for each other
_FEWEST_ROUNDS = 100  # in all epochs together, so that the rate falls smoothly
_PAIRS_PER_THREAD = 50_000  # in a round; with fewer, waking a thread costs more than it saves


def train_skipgram(plan: Plan, context: Context, checkpoint: Checkpoint) -> Array:
    settings = plan.settings
    corpus = plan.corpus
    sampler = PairSampler(
        corpus, window=settings.window, negative=settings.negative, sample=settings.sample
    )
    pairs = len(corpus.tokens) * (settings.window + 1)
    rounds = max(math.ceil(pairs / _ROUND_PAIRS), math.ceil(_FEWEST_ROUNDS / plan.epochs))
    steps = rounds * plan.epochs  # a step is one round of one epoch
    useful_threads = min(sampler.partitions, 1 + pairs // rounds // _PAIRS_PER_THREAD)

    parts = _random_parts(plan)
    outputs = zero_rows(len(corpus.terms), settings.dim)
    first_epoch = checkpoint.restore([parts, outputs])

    def deal(step: int) -> Round:
        random = np.random.default_rng([settings.seed, 1, step])
        return sampler.deal(corpus.stretch(step % rounds, of=rounds), random)

    with Threads(min(context.workers, useful_threads)) as threads:
        per_round = corpus.counts * sampler.keep_chance / rounds
        composer = Composer(plan.subwords, parts, per_round, threads) if plan.subwords else None
        inputs = composer.inputs if composer else parts
        dealt: list[Round] = []
        for step in range(first_epoch * rounds, steps):
            if not dealt:  # each thread prepares one of the next rounds
                dealt = threads.each(deal, range(step, min(step + threads.count, steps)))
            work = dealt.pop(0)
            rate = plan.rate * (1 - (step + 0.5) / steps)

            if composer:
                composer.compose(work.terms)
            train_share = partial(train_cells, inputs, outputs, work, settings.negative, rate)
            for shift in range(work.partitions):
                threads.each(train_share, work.diagonal(shift, threads.count))
            if composer:
                composer.hand_back(work.terms)

            done = step + 1
            if done % rounds == 0:  # an epoch ends
                plan.check(parts)
                if done < steps:
                    checkpoint.save_if_due([parts, outputs], epochs=done // rounds)
            context.progress(done, steps)
    return parts[:, : settings.dim]


def _random_parts(plan: Plan) -> Array:
    """Uniform between -1/dim and 1/dim. Drawn in blocks, so that no second matrix is needed."""
    dim = plan.settings.dim
    rows = plan.subwords.size if plan.subwords else len(plan.corpus.terms)
    parts = zero_rows(rows, dim)
    random = np.random.default_rng(plan.settings.seed)
    for block in np.array_split(parts[:, :dim], 16):
        block[:] = (2 * random.random(block.shape, dtype=np.float32) - 1) / dim
    return parts
