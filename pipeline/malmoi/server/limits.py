"""Refuses a request before any work is done for it."""

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

LARGEST_BATCH = 1000  # queries
LARGEST_BODY = 1_000_000  # bytes
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")


class Limits:
    def __init__(self, app: ASGIApp, *, loopback_only: bool) -> None:
        self._app, self._loopback_only = app, loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        await (JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self._app)(
            scope, receive, send
        )

    def _refusal(self, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "localhost")
        # A web page can point a name of its own at the loopback address, and would then read the collection.
        if (
            self._loopback_only
            and host not in _LOOPBACK_NAMES
            and host.rpartition(":")[0] not in _LOOPBACK_NAMES
        ):
            return (
                421,
                "This service answers to localhost only. For other names, start it with --host.",
            )
        if "transfer-encoding" in headers:
            return 411, "Send the body with a Content-Length."
        if int(headers.get("content-length", 0)) > LARGEST_BODY:
            return 413, f"A request has at most {LARGEST_BODY:,} bytes."
        return None
