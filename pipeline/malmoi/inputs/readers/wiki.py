"""WikiExtractor's output."""

import html
import re

from malmoi.inputs.readers.rows import Rows, Unreadable, table_of

_ARTICLE = re.compile(r'<doc id="([^"]*)"(?: revid="[^"]*")? url="([^"]*)" title="(.*)">\r?\n')


def is_wiki(text: str) -> bool:
    return text.lstrip()[:9] == '<doc id="'


def read_wiki(text: str) -> Rows:
    """An article's text begins with its title, which is left to the `title` column."""
    rows, lines, unreadable, line = [], [], [], 1
    for block in re.split(r"(?m)^(?=<doc id=)", text):
        body, closed, _ = block.rpartition("</doc>")
        if closed and (match := _ARTICLE.match(body)):
            rows.append(
                (
                    match[1],
                    match[2],
                    html.unescape(match[3]),
                    body[match.end() :].partition("\n")[2].strip(),
                )
            )
            lines.append(line)
        elif block.strip():
            unreadable.append(Unreadable(line, "not a whole <doc>", block))
        line += block.count("\n")
    return Rows(
        table_of(["id", "url", "title", "text"], [[row[i] for row in rows] for i in range(4)]),
        lines,
        unreadable,
    )
