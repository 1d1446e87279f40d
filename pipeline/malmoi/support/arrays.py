"""Array operations that the stages share."""

from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.support.batches import batches_by_size

Array = npt.NDArray[Any]

# A string column held as integer codes into its distinct values. In Parquet it is a plain string column.
CODED = pa.dictionary(pa.int32(), pa.string())
_STRINGS_AT_ONCE = 2_000_000


def coded(codes: Array, values: Any) -> pa.DictionaryArray:
    indices = codes.astype(np.int32, copy=False)
    return pa.DictionaryArray.from_arrays(indices, pa.array(values, pa.string()))


def codes_and_values(column: pa.ChunkedArray) -> tuple[Array, pa.Array]:
    array = column.cast(CODED).combine_chunks()
    return array.indices.to_numpy(), array.dictionary


def positions_in(column: pa.ChunkedArray, values: pa.ChunkedArray | pa.Array) -> Array:
    """Where each string of a coded column stands in `values`, or -1."""
    codes, distinct = codes_and_values(column)
    positions: Array = _index_in(distinct, values)[codes]
    return positions


def positions_of_shards(
    columns: Callable[[], Iterable[pa.ChunkedArray]], values: pa.ChunkedArray
) -> Iterator[Array]:
    """The same for each of many columns. They are gone through twice, so that `values` is seldom hashed."""
    ahead = (codes_and_values(column)[1] for column in columns())
    behind = iter(columns())
    for distinct in batches_by_size(ahead, len, max(4 * len(values), _STRINGS_AT_ONCE)):
        positions = _index_in(pa.chunked_array(distinct, pa.string()), values)
        for start in accumulate(map(len, distinct[:-1]), initial=0):
            codes, _ = codes_and_values(next(behind))
            yield positions[start:][codes]


def _index_in(strings: pa.ChunkedArray | pa.Array, values: pa.ChunkedArray | pa.Array) -> Array:
    positions: Array = pc.index_in(strings, value_set=values).fill_null(-1).to_numpy()
    return positions


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def end_to_end(column: pa.ChunkedArray) -> Array:
    """The bytes of all values of a large string or binary column."""
    array = column.combine_chunks()
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(offsets, np.int64)[array.offset :]
    return np.frombuffer(data, np.uint8)[bounds[0] : bounds[len(array)]]


def numbered(keys: Iterable[str], numbers: dict[str, int]) -> Array:
    """Each key's number. A new key gets the next one."""
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)


def changes(*columns: Array) -> Array:
    """True at the first row, and wherever any column differs from the row before."""
    flags = np.zeros(len(columns[0]), dtype=bool)
    flags[:1] = True
    for column in columns:
        flags[1:] |= column[1:] != column[:-1]
    return flags


def offsets_of(lengths: Array) -> Array:
    """The bounds of consecutive groups with these lengths: one more than there are groups."""
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def bounds_of(flags: Array) -> Array:
    """The bounds of the groups that begin where `flags` is true."""
    return np.append(np.flatnonzero(flags), len(flags))


def ranges(starts: Array, lengths: Array) -> Array:
    """The concatenation of `arange(start, start + length)` for each pair."""
    offsets = offsets_of(lengths)
    result: Array = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)
    return result


def count_distinct(keys: Array) -> tuple[Array, Array]:
    """The distinct keys in order, and how often each occurs. Sorts `keys` in place."""
    keys.sort()
    bounds = bounds_of(changes(keys))
    return keys[bounds[:-1]], np.diff(bounds)


def top(scores: Array, k: int) -> Array:
    """The positions of the `k` highest scores, best first; ties go to the earlier position."""
    if k <= 0:
        return np.zeros(0, dtype=np.int64)
    floor = np.partition(scores, -k)[-k] if k < len(scores) else -np.inf
    chosen = np.flatnonzero(scores >= floor)
    best_first = np.argsort(-scores[chosen], kind="stable")
    return chosen[best_first[:k]]


def slices_by_size(sizes: Array, target: int) -> Iterator[slice]:
    """Cut consecutive items into slices whose sizes add up to about `target`."""
    # A slice holds the items that start within the same multiple of `target`.
    bounds = bounds_of(changes(offsets_of(sizes)[:-1] // target))
    for start, stop in pairwise(bounds.tolist()):
        yield slice(start, stop)


def sum_by_key(keys: Array, counts: Array) -> tuple[Array, Array]:
    """The distinct keys in order, and the sum of the counts of each."""
    order = np.argsort(keys, kind="stable")
    firsts = np.flatnonzero(changes(keys[order]))
    distinct = keys[order[firsts]]
    sums = np.add.reduceat(counts[order], firsts) if len(keys) else counts
    return distinct, sums


def hashes_of(strings: pa.ChunkedArray) -> Array:
    """64 bits for each, the same on every machine."""
    values = strings.cast(pa.large_binary()).to_pylist()
    digests = [blake2b(value, digest_size=8).digest() for value in values]
    return np.frombuffer(b"".join(digests), "<u8")
