"""Trains round by round, with a falling rate. Every random number follows from the seed and the
round, so the result is the same on any number of threads, and after a resumed run."""

import math
from contextlib import nullcontext
from typing import Any, Protocol

import numpy as np

from malmoi.models.vectors.cbow import Cbow
from malmoi.models.vectors.checkpoint import Checkpoint
from malmoi.models.vectors.composing import Composer
from malmoi.models.vectors.hierarchical import Hierarchical
from malmoi.models.vectors.plan import Plan
from malmoi.models.vectors.sampling import Sampler, Windows
from malmoi.models.vectors.skipgram import SkipGram
from malmoi.models.vectors.threads import Threads
from malmoi.store.stage import Context
from malmoi.support.arrays import Array
from malmoi.support.simd import zero_rows

_ROUND_PAIRS = 1_500_000  # enough that threads rarely wait for each other
_FEWEST_ROUNDS = 100  # in all epochs together, so that the rate falls smoothly
_PAIRS_PER_THREAD = 50_000  # in a round; with fewer, waking a thread costs more than it saves


class Trainer[Work](Protocol):
    most_threads: int

    def deal(self, windows: Windows, random: np.random.Generator) -> Work:
        """Lay out a round. Several threads may do so at once."""

    def train(
        self, work: Work, inputs: Array, outputs: Array, rate: float, threads: Threads
    ) -> None: ...


def train(plan: Plan, context: Context, checkpoint: Checkpoint) -> Array:
    """A row for each term or, with subwords, for each row of the index."""
    settings = plan.settings
    corpus = plan.corpus
    pairs = len(corpus.tokens) * (settings.window + 1)
    # A round also goes over the vocabulary, which must stay the smaller part of its work.
    round_pairs = max(_ROUND_PAIRS, 5 * len(corpus.terms))
    rounds = max(math.ceil(pairs / round_pairs), math.ceil(_FEWEST_ROUNDS / plan.epochs))
    steps = rounds * plan.epochs  # a step is one round of one epoch

    sampler = Sampler(corpus.counts, window=settings.window, sample=settings.sample)
    per_round = corpus.counts * sampler.keep_chance / rounds
    trainer = _trainer(plan, sampler)
    useful_threads = min(trainer.most_threads, 1 + pairs // rounds // _PAIRS_PER_THREAD)

    parts = _random_parts(plan)
    outputs = zero_rows(len(corpus.terms), settings.dim)
    first_epoch = checkpoint.restore([parts, outputs])

    def deal(step: int) -> tuple[Array, Any]:
        random = np.random.default_rng([settings.seed, 1, step])
        windows = sampler.windows(corpus.stretch(step % rounds, of=rounds), random)
        return windows.centres, trainer.deal(windows, random)

    with Threads(min(context.workers, useful_threads)) as threads:
        composer = Composer(plan.subwords, parts, per_round, threads) if plan.subwords else None
        dealt: list[tuple[Array, Any]] = []
        for step in range(first_epoch * rounds, steps):
            if not dealt:  # each thread prepares one of the next rounds
                dealt = threads.each(deal, range(step, min(step + threads.count, steps)))
            text, work = dealt.pop(0)
            rate = plan.rate * (1 - (step + 0.5) / steps)
            with composer.composed(text) if composer else nullcontext(parts) as inputs:
                trainer.train(work, inputs, outputs, rate, threads)

            done = step + 1
            if done % rounds == 0:  # an epoch ends
                plan.check(parts)
                if done < steps:
                    checkpoint.save_if_due([parts, outputs], epochs=done // rounds)
            context.progress(done, steps)
    return parts[:, : settings.dim]


def _trainer(plan: Plan, sampler: Sampler) -> Trainer[Any]:
    settings = plan.settings
    if settings.loss == "hierarchical":
        return Hierarchical(plan.corpus.counts, is_cbow=settings.architecture == "cbow")
    if settings.architecture == "cbow":
        return Cbow(sampler, settings.negative)
    return SkipGram(sampler, settings.negative)


def _random_parts(plan: Plan) -> Array:
    """Uniform between -1/dim and 1/dim. Drawn in blocks, so that no second matrix is needed."""
    dim = plan.settings.dim
    rows = plan.subwords.size if plan.subwords else len(plan.corpus.terms)
    parts = zero_rows(rows, dim)
    random = np.random.default_rng(plan.settings.seed)
    for block in np.array_split(parts[:, :dim], 16):
        block[:] = (2 * random.random(block.shape, dtype=np.float32) - 1) / dim
    return parts
