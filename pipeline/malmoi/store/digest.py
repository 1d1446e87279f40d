"""Hashes of content. They do not depend on how a column is chunked or encoded."""

import hashlib
import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def fingerprint(value: object) -> str:
    """Name any value that can be written as JSON."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


class ColumnDigest:
    """Hashes a column batch by batch. Nulls, lengths and values are separate streams, so batches can end anywhere."""

    def __init__(self) -> None:
        self._rows = 0
        self._nulls = hashlib.sha256()
        self._lengths = hashlib.sha256()
        self._values = hashlib.sha256()
        self._items: ColumnDigest | None = None

    def update(self, column: pa.ChunkedArray) -> None:
        for chunk in column.chunks:
            self._add(chunk)

    def hexdigest(self) -> str:
        streams = [stream.hexdigest() for stream in (self._nulls, self._lengths, self._values)]
        items = self._items.hexdigest() if self._items else None
        return fingerprint([self._rows, streams, items])

    def _add(self, array: pa.Array) -> None:
        if pa.types.is_dictionary(array.type):
            array = array.dictionary_decode()
        if array.null_count:
            is_null = array.is_null().to_numpy(zero_copy_only=False)
            null_rows = np.flatnonzero(is_null) + self._rows
            self._nulls.update(null_rows.data)
        self._rows += len(array)

        array = array.drop_null()
        if not len(array):
            return
        if _holds_bytes(array.type):
            self._add_bytes(array.cast(pa.large_binary()))
        elif pa.types.is_nested(array.type):
            self._add_lists(array)
        else:
            self._values.update(array.to_numpy(zero_copy_only=False).view(np.uint8))

    def _add_bytes(self, array: pa.LargeBinaryArray) -> None:
        _, offset_buffer, data = array.buffers()
        # A slice shares the buffers of the whole array.
        offsets = np.frombuffer(offset_buffer, np.int64)[array.offset :][: len(array) + 1]
        self._lengths.update(np.diff(offsets).astype(np.int32).data)
        self._values.update(data[int(offsets[0]) : int(offsets[-1])])

    def _add_lists(self, array: pa.Array) -> None:
        self._lengths.update(pc.list_value_length(array).to_numpy())
        if self._items is None:
            self._items = ColumnDigest()
        self._items._add(array.flatten())


def _holds_bytes(data_type: pa.DataType) -> bool:
    variable_length = (pa.string(), pa.large_string(), pa.large_binary())
    return data_type in variable_length or pa.types.is_fixed_size_binary(data_type)
