"""Parses JSON from a file, an array's elements one at a time.

It uses the standard parser, because the streaming ones refuse what crawlers and pandas write: raw
tabs in strings, half an emoji, NaN.
"""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, TextIO

from malmoi.errors import InputError

DEEPEST = 100  # levels of nesting
DECODER = json.JSONDecoder(strict=False)

_READ_CHARACTERS = 1_000_000
_LONGEST_WORD = 12  # such as -Infinity, or the two escapes of an emoji
_SPACE = re.compile(r"[ \t\r\n]*")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|([\[{])|([\]}])', re.DOTALL)


def is_too_deep(text: str, deepest: int = DEEPEST) -> bool:
    if text.count("[") + text.count("{") <= deepest:
        return False
    steps = (bool(match[1]) - bool(match[2]) for match in _STRING_OR_BRACKET.finditer(text))
    return any(depth > deepest for depth in accumulate(steps))


class JsonFile:
    def __init__(self, file: TextIO, name: str) -> None:
        self._file = file
        self._name = name
        self._text = ""  # the part of the file that is at hand
        self._at = 0  # how much of that is parsed
        self._line = 1  # where that part begins
        self._column = 0

    def value(self) -> Any:
        """The file's one value."""
        value, _ = self._next_value(DEEPEST)
        self._expect("", "Extra data")
        return value

    def elements(self) -> Iterator[tuple[Any, int]]:
        """Each element of the file's one array, and how many characters it has."""
        self._expect("[", "Expecting value")
        if self._peek() != "]":
            yield self._next_value(DEEPEST - 1)
        while self._peek() == ",":
            self._at += 1
            yield self._next_value(DEEPEST - 1)
        self._expect("]", "Expecting ',' delimiter")
        self._expect("", "Extra data")

    def _next_value(self, deepest: int) -> tuple[Any, int]:
        self._peek()
        value, end = self._parse()
        source = self._text[self._at : end]
        if is_too_deep(source, deepest):
            raise self._too_deep()
        self._at = end
        return value, len(source)

    def _parse(self) -> tuple[Any, int]:
        """What happens at the very end of the text at hand may come from the cut, and is tried again."""
        while True:
            safe = len(self._text) - _LONGEST_WORD
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_be_cut = error.pos >= safe or error.msg.startswith("Unterminated string")
                if not (may_be_cut and self._read_more()):
                    raise self._invalid(error.msg, error.pos) from None
            except RecursionError:
                raise self._too_deep() from None
            except ValueError as error:  # a number of thousands of digits
                raise self._invalid(str(error), self._at) from None
            else:
                if end < safe or not self._read_more():
                    return value, end

    def _peek(self) -> str:
        """The next character after any space, or nothing at the end of the file."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _expect(self, character: str, problem: str) -> None:
        if self._peek() != character:
            raise self._invalid(problem, self._at)
        self._at += len(character)

    def _read_more(self) -> bool:
        """In growing steps, since a long value is parsed again from its start."""
        more = self._file.read(max(_READ_CHARACTERS, 4 * (len(self._text) - self._at)))
        if more:
            self._line, self._column = self._place(self._at)
            self._text = self._text[self._at :] + more
            self._at = 0
        return bool(more)

    def _place(self, at: int) -> tuple[int, int]:
        breaks = self._text.count("\n", 0, at)
        column = at - self._text.rfind("\n", 0, at) - 1 if breaks else self._column + at
        return self._line + breaks, column

    def _invalid(self, problem: str, at: int) -> InputError:
        line, column = self._place(at)
        return InputError(
            f"{self._name} is not valid JSON: {problem}: line {line} column {column + 1}."
        )

    def _too_deep(self) -> InputError:
        return InputError(f"{self._name} nests deeper than {DEEPEST} levels.")
