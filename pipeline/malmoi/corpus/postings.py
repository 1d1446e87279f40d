"""Lists of documents with a count each, and their unions and intersections."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from malmoi.support.arrays import Array
from malmoi.support.jit import jit


class Postings(NamedTuple):
    docs: Array  # ascending, int32
    counts: Array  # float32


_NOTHING = Postings(np.zeros(0, np.int32), np.zeros(0, np.float32))


def counted(docs: Array) -> Postings:
    """From a document for each occurrence, in order."""
    return Postings(*_counted(docs)) if len(docs) else _NOTHING


def either(forms: Sequence[Postings]) -> Postings:
    """With the highest count."""
    if len(forms) < 2:
        return forms[0] if forms else _NOTHING
    found, *others = sorted(forms, key=lambda form: len(form.docs))
    for other in others:
        found = Postings(*_merged(*found, *other)) if len(found.docs) else other
    return found


def all_of(matches: Sequence[Postings]) -> Postings:
    """With the lowest count."""
    found, *others = sorted(matches, key=lambda match: len(match.docs))
    for other in others:
        if not len(found.docs):
            break
        found = Postings(*_shared(*found, *other))
    return found


def less(postings: Postings, taken: Postings) -> Postings:
    """With some occurrences taken away, and without the documents that have no other."""
    if not len(taken.docs):
        return postings
    counts = postings.counts.copy()
    _, rows, taken_rows = np.intersect1d(postings.docs, taken.docs, True, return_indices=True)
    counts[rows] -= taken.counts[taken_rows]
    return Postings(postings.docs[counts > 0], counts[counts > 0])


def meet(first: Postings, second: Postings) -> bool:
    return _meet(first.docs, second.docs)


@jit
def _meet(first: Array, second: Array) -> bool:
    docs, others = (first, second) if len(first) < len(second) else (second, first)
    at = 0
    for doc in docs:
        at = _reached(others, at, doc)
        if at == len(others) or others[at] == doc:
            break
    else:
        return False
    return at < len(others)


@jit
def _reached(docs: Array, at: int, doc: int) -> int:
    """The first place from `at` on that holds `doc` or a later one."""
    # Galloping search: double the stride, halve it again, and walk the rest.
    stride = 16
    while at + stride < len(docs) and docs[at + stride] < doc:
        at += stride
        stride *= 2
    while stride > 16:
        stride //= 2
        # A product, because a branch here would be hard to predict.
        at += stride * (at + stride < len(docs) and docs[at + stride] < doc)
    while at < len(docs) and docs[at] < doc:
        at += 1
    return at


@jit
def _counted(docs: Array) -> tuple[Array, Array]:
    distinct = np.empty(len(docs), np.int32)
    counts = np.zeros(len(docs), np.float32)
    size = 0
    for i, doc in enumerate(docs):
        size += i == 0 or doc != docs[i - 1]
        distinct[size - 1] = doc
        counts[size - 1] += 1
    return distinct[:size], counts[:size]


@jit
def _shared(docs: Array, counts: Array, others: Array, other_counts: Array) -> tuple[Array, Array]:
    """Strides through the longer list, so that the cost follows the shorter one."""
    shared = np.empty(len(docs), np.int32)
    lowest = np.empty(len(docs), np.float32)
    size = 0
    at = 0
    for i, doc in enumerate(docs):
        at = _reached(others, at, doc)
        if at == len(others):
            break
        if others[at] == doc:
            shared[size] = doc
            lowest[size] = min(counts[i], other_counts[at])
            size += 1
    return shared[:size], lowest[:size]


@jit
def _merged(docs: Array, counts: Array, others: Array, other_counts: Array) -> tuple[Array, Array]:
    merged = np.empty(len(docs) + len(others), np.int32)
    highest = np.zeros(len(docs) + len(others), np.float32)
    size = 0
    i = 0
    j = 0
    while i < len(docs) or j < len(others):
        comes_first = j == len(others) or (i < len(docs) and docs[i] < others[j])
        doc = docs[i] if comes_first else others[j]
        merged[size] = doc
        if i < len(docs) and docs[i] == doc:
            highest[size] = counts[i]
            i += 1
        if j < len(others) and others[j] == doc:
            highest[size] = max(highest[size], other_counts[j])
            j += 1
        size += 1
    return merged[:size], highest[:size]
