"""Text files, with a document per line or per file."""

from collections.abc import Iterator

from malmoi.inputs.readers.rows import Rows, blocks_of, table_of
from malmoi.inputs.text import TextOpener


def read_lines(text: TextOpener) -> Iterator[Rows]:
    with text() as file:
        filled = (pair for pair in enumerate(file, start=1) if not pair[1].isspace())
        for block in blocks_of(filled, lambda pair: len(pair[1])):
            texts = [line.rstrip("\r\n") for _, line in block]
            numbers = [number for number, _ in block]
            yield Rows(table_of(["text"], [texts]), numbers, is_plain_text=True)


def read_whole(text: TextOpener, name: str) -> Iterator[Rows]:
    with text() as file:
        yield Rows(table_of(["file", "text"], [[name], [file.read()]]), [1], is_plain_text=True)
