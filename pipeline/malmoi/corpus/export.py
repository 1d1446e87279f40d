"""Writes sentences as plain text."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from malmoi.support.arrays import Array, bounds_of


def write_lines(shards: Iterable[tuple[pa.ChunkedArray, Array]], path: Path) -> None:
    """A sentence per line, with spaces between its words. A shard is words, and which of them begin a sentence."""
    with path.open("wb") as file:
        for words, begins in shards:
            sentences = pa.LargeListArray.from_arrays(
                bounds_of(begins), words.cast(pa.string()).combine_chunks()
            )
            lines = pa.LargeListArray.from_arrays(
                [0, len(sentences)], pc.binary_join(sentences, " ")
            )
            file.writelines(
                [pc.binary_join(lines, "\n")[0].as_buffer(), b"\n"] if len(sentences) else []
            )
