"""The one normalisation for documents, queries and word lists, with a map back to the text as given."""

import html
import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.jamo import SYLLABLES
from malmoi.korean.private import MASKS, MAY_BE_PRIVATE
from malmoi.support.arrays import Array, code_points

# Most text has none of these, and skips the first steps.
_UNUSUAL = re.compile(rf"[^\n -%'-;=-~ㄱ-ㅣ{SYLLABLES}]")
_ENTITY = re.compile(r"&(?:amp;)*(?:[A-Za-z][A-Za-z0-9]{1,31}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|"  # a terminal's colour code
    "[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\ufffd\ud800-\udfff"
    "\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]"
)
_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_OTHER_SPACE = re.compile(
    "[\t\x1c-\x1f\xa0\u1680\u2000-\u200a\u202f\u205f\u3000\u3164\uffa0\u2800]"
)
_FULL_WIDTH = re.compile("[\uff01-\uff5e]")
_FULL_WIDTH_OFFSET = ord("Ａ") - ord("A")
_BLOCK_TAGS = (
    "br|p|div|li|ul|ol|tr|table|tbody|thead|hr|h[1-6]|blockquote|html|head|body|section|article|pre"
)
_INLINE_TAGS = "a|b|i|u|em|strong|span|font|small|sub|sup|mark|del|ins|wbr|code"
_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=[^<>]{0,2000}|\s*/?)"
# Known tags only, so that <기생충> and <A Beautiful Mind> stay titles.
_TAG = re.compile(
    rf"</?(?:(?P<block>{_BLOCK_TAGS})|(?P<inline>{_INLINE_TAGS})|td|th|img|meta|link|iframe|center){_ATTRIBUTES}>"
    r"|<(?P<hidden>script|style)\b[^<>]{0,2000}>[^<]*</(?P=hidden)>|<!--[^<>]{0,2000}-->",
    re.IGNORECASE,
)
_CLUSTER = re.compile(r"(?s).[\u0300-\u10ff\u1160-\u1fff\u20d0-\u20ff\u302a-\u302f\u3099\u309a]*")
_REPEAT = re.compile(r"([^\sA-Za-z0-9])\1\1\1+")  # 1000000 and XXXXL mean what they say


class Normalized:
    """A text being normalised. Character `i` of `text` came from `given[starts[i]:ends[i]]`.

    The two arrays are None while every character is still in its place.
    """

    __slots__ = ("ends", "starts", "text")

    def __init__(self, given: str) -> None:
        self.text = given
        self.starts: Array | None = None
        self.ends: Array | None = None

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of the normalised text lies in the text as given."""
        if self.starts is None or self.ends is None:
            return start, end
        first = int(self.starts[start])
        return first, int(self.ends[end - 1]) if end > start else first

    def substitute(
        self, pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str]
    ) -> None:
        moves: list[tuple[int, int, int]] = []  # a match's start and end, and its new length

        def replace(match: re.Match[str]) -> str:
            new = replacement(match)
            if len(new) != len(match[0]):
                moves.append((*match.span(), len(new)))
            return new

        size = len(self.text)
        self.text = pattern.sub(replace, self.text)
        if moves:
            self._move(moves, size)

    def _move(self, moves: list[tuple[int, int, int]], size: int) -> None:
        """Update the map after replacements of other lengths in a text of `size` characters."""
        # One entry more than there are characters: an empty morpheme can lie at the very end.
        past_the_end = (size, size + 1, 1)
        sources = []  # for each new character, the old one that it came from
        last_new = []  # the last character of each replacement
        last_old = []  # and of what it replaced
        old_position = 0
        new_position = 0
        for start, end, length in [*moves, past_the_end]:
            unchanged = np.arange(old_position, start)
            replaced = np.minimum(np.arange(start, start + length), end - 1)
            sources += [unchanged, replaced]
            new_position += len(unchanged) + length
            old_position = end
            if length:
                last_new.append(new_position - 1)
                last_old.append(end - 1)

        first = np.concatenate(sources).astype(np.int32)
        # A replacement's last character reaches to the end of what it replaced.
        last = first.copy()
        last[last_new] = last_old
        self.starts = first if self.starts is None else self.starts[first]
        self.ends = last + 1 if self.ends is None else self.ends[last]


def normalize(given: str) -> Normalized:
    result = cleaned(given)
    _mask(result)
    if _REPEAT.search(result.text):
        result.substitute(_REPEAT, lambda match: match[1] * 3)
    return result


def may_change(texts: pa.ChunkedArray) -> Array:
    """For many texts at once: false where `normalize` would find nothing to do, as in most."""
    pattern = f"{_UNUSUAL.pattern}|{MAY_BE_PRIVATE.pattern}"
    result: Array = pc.match_substring_regex(texts, pattern).to_numpy().copy()
    # Arrow's patterns cannot say "the same again".
    codes = code_points("".join(texts.to_pylist()))
    is_same = codes[1:] == codes[:-1]
    repeats = np.flatnonzero(is_same[:-2] & is_same[1:-1] & is_same[2:])
    result[np.searchsorted(np.cumsum(pc.utf8_length(texts)), repeats, "right")] = True
    return result


def cleaned(given: str) -> Normalized:
    result = Normalized(given)
    if _UNUSUAL.search(given):
        result.substitute(_ENTITY, _entity)
        result.substitute(_INVISIBLE, lambda match: "")
        result.substitute(_TAG, _tag_replacement)
        result.substitute(_LINE_BREAK, lambda match: "\n")
        result.substitute(_OTHER_SPACE, lambda match: " ")
        result.substitute(_FULL_WIDTH, lambda match: chr(ord(match[0]) - _FULL_WIDTH_OFFSET))
        if not unicodedata.is_normalized("NFC", result.text):
            result.substitute(_CLUSTER, lambda match: unicodedata.normalize("NFC", match[0]))
    return result


def _mask(result: Normalized) -> None:
    if MAY_BE_PRIVATE.search(result.text):
        for mask in MASKS:
            if mask.sign.search(result.text):
                result.substitute(mask.pattern, mask.replacement)


def masked(given: str) -> str:
    """The text as given or, if it holds anything private, its normalised form."""
    result = cleaned(given)
    plain = result.text
    _mask(result)
    if result.text == plain:
        return given
    return " ".join(normalize(given).text.split())


def _tag_replacement(match: re.Match[str]) -> str:
    if match["block"]:
        return "\n"
    if match["inline"]:
        return ""
    return " "


def _entity(match: re.Match[str]) -> str:
    once_escaped = re.sub("^&(?:amp;)+(?=.)", "&", match[0])
    plain = html.unescape(once_escaped)
    return plain if len(plain) <= 2 else match[0]
