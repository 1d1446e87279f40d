"""Users' files as text."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, TextIO

from malmoi.errors import InputError

# Each opens a file at its start, and may be called several times.
Opener = Callable[[], AbstractContextManager[IO[bytes]]]
TextOpener = Callable[[], AbstractContextManager[TextIO]]

_USUAL_ENCODINGS = ["utf-8", "cp949"]
_SAMPLE_BYTES = 100_000  # of the text that is not ASCII, to tell the encoding by
_BLOCK_BYTES = 1_000_000
_UNMARKED_UTF16 = re.compile("[^\0]\0[^\0]\0|\n\0")  # but not the padding after a value


def as_text(opener: Opener, name: str, encoding: str | None = None) -> TextOpener:
    """In the named encoding, or the one of a byte order mark, or else UTF-8, or else CP949."""
    marked, mark = _byte_order_mark(opener)
    if encoding:
        return _as_named(opener, name, encoding, marked, mark)
    codec = marked if marked in ("utf-16le", "utf-16be") else _detect(_beyond_ascii(opener, mark))
    unknown = (
        f"{name} is not UTF-8, CP949, or UTF-16 with a byte order mark. Save it as UTF-8. "
        "For a source, --encoding names another (such as utf-16-le), and finds a damaged line."
    )
    if codec is None or marked.startswith("utf-32"):
        raise InputError(unknown)
    text = partial(_open, opener, codec, mark, lambda: unknown)
    with text() as file:
        if _UNMARKED_UTF16.search(file.read(200)):
            raise InputError(unknown)
    return text


def decode(data: bytes, name: str) -> str:
    with as_text(partial(io.BytesIO, data), name)() as file:
        return file.read()


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


@contextmanager
def _open(opener: Opener, codec: str, start: int, problem: Callable[[], str]) -> Iterator[TextIO]:
    try:
        with opener() as file:
            file.read(start)
            yield io.TextIOWrapper(file, codec, newline="")
    except UnicodeDecodeError:
        raise InputError(problem()) from None


def _byte_order_mark(opener: Opener) -> tuple[str, int]:
    """The encoding that it names, and its length."""
    from bs4.dammit import EncodingDetector

    with opener() as file:
        start = file.read(4).ljust(4)  # it would see no mark in a file that holds nothing else
    rest, encoding = EncodingDetector.strip_byte_order_mark(start)
    return encoding or "", len(start) - len(rest)


def _detect(sample: bytes) -> str | None:
    from bs4 import UnicodeDammit

    # It takes an empty text for a failure.
    decoded = UnicodeDammit(sample + b"\n", known_definite_encodings=_USUAL_ENCODINGS)
    is_known = decoded.original_encoding in _USUAL_ENCODINGS
    is_whole = not decoded.contains_replacement_characters
    return decoded.original_encoding if is_known and is_whole else None


def _beyond_ascii(opener: Opener, start: int) -> bytes:
    """The first lines that tell encodings apart, however late they come."""
    sample = ""
    with opener() as file:
        file.read(start)
        # Latin-1 has a character for each byte.
        lines = io.TextIOWrapper(file, "latin-1", newline="")
        while len(sample) < _SAMPLE_BYTES and (line := lines.readline(_BLOCK_BYTES)):
            if not line.isascii():
                sample += line
                while sample[-1] > "\x7f":  # a long line may be cut inside a character
                    sample += lines.read(1) or "\n"
    return sample.encode("latin-1")


def _as_named(opener: Opener, name: str, encoding: str, marked: str, mark: int) -> TextOpener:
    try:
        b" ".decode(encoding, errors="ignore")
    except LookupError:
        raise InputError(
            f'"{encoding}" is not an encoding. The usual ones are utf-8, cp949 and utf-16.'
        ) from None
    codec = codecs.lookup(encoding).name.removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):  # Python's own would insist on a mark
        codec += "-be" if marked.endswith("be") else "-le"
    start = mark if marked and codecs.lookup(marked).name == codec else 0

    def problem() -> str:
        line = _damaged_line(opener, codec)
        return f"{name} is not {encoding}: line {line} holds bytes that it does not have."

    return partial(_open, opener, codec, start, problem)


def _damaged_line(opener: Opener, encoding: str) -> int:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    with opener() as file:
        while block := file.read(_BLOCK_BYTES):
            try:
                decoder.decode(block)
            except UnicodeDecodeError as error:
                return line + error.object.count(b"\n", 0, error.start)
            line += block.count(b"\n")
    return line  # the file ends inside a character
