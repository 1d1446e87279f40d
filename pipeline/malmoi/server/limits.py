"""Refuses a request before any work is done for it."""

import asyncio
import re
from collections.abc import Sequence

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from malmoi.server.refusals import refusal

LARGEST_BATCH = 1000  # queries
MOST_CHARACTERS = 30_000  # in a batch
MOST_CONDITIONS = 50
LONG_QUERY = 80  # characters; a longer one is no sentence, but a pasted text
LARGEST_BODY = 1_000_000  # bytes
_WORD = re.compile("[A-Za-z]+|[가-힣ㄱ-ㅣ]+")
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")


class Limits:
    def __init__(self, app: ASGIApp, *, loopback_only: bool) -> None:
        self._app = app
        self._loopback_only = loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            reply = self._refusal(Headers(scope=scope))
            if reply is not None:
                await reply(scope, receive, send)
                return
        try:
            await self._app(scope, receive, send)
        except asyncio.CancelledError:
            if scope["type"] != "http":
                raise
            await refusal(503, "The service is stopping.")(scope, receive, send)

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        # A web page can point a name of its own at the loopback address,
        # and would then read the collection.
        if self._loopback_only and not _is_loopback(headers.get("host", "localhost")):
            return refusal(
                421,
                "This service answers to localhost only. For other names, start it with --host.",
            )
        if "transfer-encoding" in headers:
            return refusal(411, "Send the body with a Content-Length.")
        if int(headers.get("content-length", 0)) > LARGEST_BODY:
            return refusal(413, f"A request has at most {LARGEST_BODY:,} bytes.")
        return None


def is_short(query: str) -> bool:
    """Whether it may run on the event loop. Each unknown word can take ten milliseconds."""
    return len(query) <= 40 and len(_WORD.findall(query)) <= 4


def check_batch(queries: Sequence[str]) -> None:
    if (characters := sum(map(len, queries))) > MOST_CHARACTERS:
        limit = f"A batch has at most {MOST_CHARACTERS:,} characters in all"
        raise HTTPException(413, f"{limit}, and this one has {characters:,}. Send it in parts.")


def _is_loopback(host: str) -> bool:
    without_port = host.rpartition(":")[0]
    return host in _LOOPBACK_NAMES or without_port in _LOOPBACK_NAMES
