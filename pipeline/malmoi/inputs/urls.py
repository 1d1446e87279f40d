"""Tells URLs from paths, and keeps their credentials out of messages."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from malmoi.errors import InputError

HIDDEN = "***"

_SCHEME = re.compile(r"\s*([A-Za-z][\w+.-]+)://")
# One slash will do: that is what is left of a URL that was taken for a path.
_AFTER_SCHEME = re.compile(r"(?<=\w\w:/)(/?)(?:[^/\s]*:.*@|[^/\s]*@|[^/\s:]*:(?!\d))\S*", re.DOTALL)
_WITHOUT_SCHEME = re.compile(r"[^\s:/]+:[^\s/]\S*@\S*")
_SECRET_OPTION = re.compile(
    r"((?:password|passwd|pwd|secret|token)\w*=)(?:'.*'|\S+)", re.IGNORECASE
)


def scheme_of(source: str) -> str | None:
    """None for a path."""
    match = _SCHEME.match(source)
    return match[1].lower() if match else None


def without_credentials(message: str, secrets: Iterable[str | None] = ()) -> str:
    """Hides the given secrets, and any URL that holds a user or a password."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", HIDDEN, message)
    message = _AFTER_SCHEME.sub(rf"\1{HIDDEN}", message)
    message = _WITHOUT_SCHEME.sub(HIDDEN, message)
    return _SECRET_OPTION.sub(rf"\1{HIDDEN}", message)


@contextmanager
def hiding_credentials() -> Iterator[None]:
    """An error repeats what the user wrote, and a URL may stand where something else belongs."""
    try:
        yield
    except InputError as error:
        raise InputError(without_credentials(str(error))) from None
