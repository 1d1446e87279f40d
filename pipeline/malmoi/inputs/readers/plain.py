"""Text files, with a document per line or per file."""

from malmoi.inputs.readers.rows import Rows, lines_of, table_of, table_of_rows


def read_lines(text: str) -> Rows:
    numbers = [number for number, line in enumerate(lines_of(text), start=1) if not line.isspace()]
    rows = ([line.rstrip("\r\n")] for line in lines_of(text) if not line.isspace())
    return Rows(table_of_rows(["text"], rows), numbers, is_plain_text=True)


def read_whole(text: str, name: str) -> Rows:
    return Rows(table_of(["file", "text"], [[name], [text]]), [1], is_plain_text=True)
