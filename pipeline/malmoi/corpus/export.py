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
            strings = words.cast(pa.string()).combine_chunks()
            sentences = pa.LargeListArray.from_arrays(bounds_of(begins), strings)
            if not len(sentences):
                continue
            lines = pc.binary_join(sentences, " ")
            # As a single list, so that Arrow joins the lines too.
            all_lines = pa.LargeListArray.from_arrays([0, len(lines)], lines)
            file.write(pc.binary_join(all_lines, "\n")[0].as_buffer())
            file.write(b"\n")
