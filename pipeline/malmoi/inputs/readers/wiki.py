"""WikiExtractor's output."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice

from malmoi.inputs.readers.rows import Rows, Unreadable, blocks_of, table_of_rows
from malmoi.inputs.text import TextOpener

_START = '<doc id="'
_ARTICLE = re.compile(r'<doc id="([^"]*)"(?: revid="[^"]*")? url="([^"]*)" title="(.*)">\r?\n')


def is_wiki(text: TextOpener) -> bool:
    with text() as file:
        characters = dropwhile(str.isspace, iter(lambda: file.read(1), ""))
        return "".join(islice(characters, len(_START))) == _START


def read_wiki(text: TextOpener) -> Iterator[Rows]:
    """An article's text begins with its title, which is left to the `title` column."""
    with text() as file:
        for block in blocks_of(_articles(file), lambda pair: len(pair[1])):
            yield _rows(block)


def _articles(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The text from each `<doc` to the next, with the number of its first line."""
    number = 1
    taken = [""]
    for line in lines:
        if line.startswith("<doc id=") and not taken[-1].endswith("\r"):
            article = "".join(taken)
            yield number, article
            number += article.count("\n")
            taken.clear()
        taken.append(line)
    yield number, "".join(taken)


def _rows(articles: list[tuple[int, str]]) -> Rows:
    rows = []
    lines = []
    unreadable = []
    for line, article in articles:
        body, closed, _ = article.rpartition("</doc>")
        if closed and (match := _ARTICLE.match(body)):
            text = body[match.end() :].partition("\n")[2].strip()
            rows.append((match[1], match[2], html.unescape(match[3]), text))
            lines.append(line)
        elif article.strip():
            unreadable.append(Unreadable(line, "not a whole <doc>", article))
    return Rows(table_of_rows(["id", "url", "title", "text"], rows), lines, unreadable)
