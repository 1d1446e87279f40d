"""Has batches of texts analysed, by a child process here or by a cluster's workers."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import chain
from typing import NamedTuple

import pyarrow as pa

from malmoi.corpus.worker import Worker, WorkerDied
from malmoi.errors import MalmoiError
from malmoi.korean.analyzer import VERSION, Analyzer
from malmoi.store.cluster import on_cluster, with_same_versions
from malmoi.store.machine import in_order

LIBRARIES = ("kiwipiepy", "kiwipiepy_model")
KEY = pa.binary(16)
_ATTEMPTS = 2  # before one text is blamed

Texts = dict[bytes, str]  # by key


class Analysed(NamedTuple):
    analyses: pa.Table  # a row per text, with its key
    died_on: list[bytes]  # the keys of the other texts


_on_this_thread = threading.local()


def method() -> list[object]:
    """What decides an analysis, apart from the settings."""
    return [VERSION, *map(version, LIBRARIES)]


def analyze_batches(
    batches: Iterator[Texts], analyzer: Analyzer, cluster: str | None
) -> Iterator[Analysed]:
    """Batches are queued ahead, so that no analyser waits for the next."""
    first = next(batches, None)
    if first is None:
        return
    with ExitStack() as stack:
        task: Callable[[Texts], Analysed]
        if cluster:
            executor, slots = stack.enter_context(on_cluster(cluster))
            task = partial(_on_a_cluster_worker, replace(analyzer, threads=1))
            task = with_same_versions(task, LIBRARIES)
        else:
            executor = ThreadPoolExecutor(1)
            slots = 1
            worker = Worker(analyzer)
            task = partial(_ask, worker)
            stack.callback(worker.stop)
            stack.callback(executor.shutdown, cancel_futures=True)
        yield from in_order(executor, task, chain([first], batches), ahead=2 * slots)


def _on_a_cluster_worker(analyzer: Analyzer, texts: Texts) -> Analysed:
    worker: Worker | None = getattr(_on_this_thread, "worker", None)
    if worker is None or worker.analyzer != analyzer:
        if worker:
            worker.stop()
        worker = Worker(analyzer)
        _on_this_thread.worker = worker
    return _ask(worker, texts)


def _ask(worker: Worker, texts: Texts) -> Analysed:
    """It finds the texts on which Kiwi dies by halving the batch."""
    attempts = _ATTEMPTS if len(texts) == 1 else 1
    for _ in range(attempts):
        with suppress(WorkerDied):
            analyses = worker.analyze(list(texts.values()))
            return Analysed(analyses.append_column("key", pa.array(list(texts), KEY)), [])

    no_rows = _check_worker(worker)
    if len(texts) == 1:
        return Analysed(no_rows, list(texts))
    items = list(texts.items())
    middle = len(items) // 2
    first_half = _ask(worker, dict(items[:middle]))
    second_half = _ask(worker, dict(items[middle:]))
    analyses = pa.concat_tables([first_half.analyses, second_half.analyses]).combine_chunks()
    return Analysed(analyses, first_half.died_on + second_half.died_on)


def _check_worker(worker: Worker) -> pa.Table:
    """Make sure that Kiwi survives a harmless text. Gives a table of analyses without rows."""
    try:
        trial = worker.analyze(["시험"])
    except WorkerDied as death:
        raise MalmoiError(
            f"Kiwi's process dies on any text ({death}). It needs about 1 GB of free memory. "
            "What was analysed so far is saved."
        ) from None
    return trial.append_column("key", pa.nulls(1, KEY))[:0]
