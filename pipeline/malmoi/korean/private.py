"""Finds what must not reach a model: web and e-mail addresses, and private numbers."""

import re
from collections.abc import Callable
from typing import NamedTuple

from malmoi.korean.jamo import SYLLABLES
from malmoi.korean.particles import PARTICLES
from malmoi.korean.private_numbers import NUMBERS, without_private

_LABEL = "[A-Za-z0-9-]{1,63}"
_HOST = rf"{_LABEL}(?:\.{_LABEL}){{0,6}}"
_WITHIN_A_PATH = r"\([^\s()]{0,200}\)|\[[A-Za-z\d_,]{0,200}\]|'(?=[A-Za-z\d])"
_PATH = rf"""(?::\d{{1,5}})?(?:[/?#](?:[^\s<>"'()\[\]{{}}“”‘’]|{_WITHIN_A_PATH})*)?"""
_USUAL_DOMAINS = "(?i:com|net|org|kr|io|me|co)"
_DOMAINS = rf"(?:{_USUAL_DOMAINS}|[a-z]{{2}}|app|biz|blog|dev|info|link|page|shop|site|store|xyz)"
_URL = (
    rf"(?=[A-Za-z\d])(?:(?i:https?|ftp)://(?:[^\s/@]{{1,64}}@)?(?:{_HOST}|[\w.-]{{1,100}}){_PATH}"
    rf"|(?<![A-Za-z0-9@])(?i:www)\.{_HOST}{_PATH}"
    # Without a scheme, a path or a subdomain tells an address from a name such as ASP.NET.
    rf"|(?<![A-Za-z0-9.@_-])(?![\w.+-]{{0,63}}@)(?=[\d.-]{{0,63}}[A-Za-z])"
    rf"(?:{_HOST}\.{_DOMAINS}(?=/[\w@~]|/?\?\w{{1,40}}=)|{_LABEL}\.{_HOST}\.{_USUAL_DOMAINS}(?![A-Za-z0-9])){_PATH})"
)
_EMAIL = (
    rf"(?:(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]{{1,64}}|(?<![{SYLLABLES}])[{SYLLABLES}]{{1,20}}+[\d._-]{{0,20}})"
    rf"@(?:{_HOST}|[{SYLLABLES}]{{1,20}})\.(?:[A-Za-z]{{2,24}}|한국)"
)
# After a link's last letter or digit, a particle is the sentence going on.
_SENTENCE_GOING_ON = re.compile(rf"(?<=[A-Za-z0-9])([{SYLLABLES}]+)[.,!?~]*$")


def _without_url(match: re.Match[str]) -> str:
    rest = _SENTENCE_GOING_ON.search(match[0])
    return f" {rest[0]}" if rest and rest[1] in PARTICLES else " "


class Mask(NamedTuple):
    sign: re.Pattern[str]  # far quicker to search for than `pattern`, and found wherever that is
    pattern: re.Pattern[str]
    replacement: Callable[[re.Match[str]], str]


MASKS = [
    Mask(re.compile(r"://|\.[A-Za-z]|[wW]\."), re.compile(_URL), _without_url),
    Mask(re.compile("@"), re.compile(_EMAIL), lambda match: " "),
    Mask(re.compile(r"\d[\d*]{3}|\+\d"), re.compile(NUMBERS), without_private),
]
MAY_BE_PRIVATE = re.compile("|".join(mask.sign.pattern for mask in MASKS))
