"""Refuses a request before any work is done for it."""

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

LARGEST_BATCH = 1000  # queries
LARGEST_BODY = 1_000_000  # bytes
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")


class Limits:
    def __init__(self, app: ASGIApp, *, loopback_only: bool) -> None:
        self._app = app
        self._loopback_only = loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            refusal = self._refusal(Headers(scope=scope))
            if refusal is not None:
                await refusal(scope, receive, send)
                return
        await self._app(scope, receive, send)

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        # A web page can point a name of its own at the loopback address,
        # and would then read the collection.
        if self._loopback_only and not _is_loopback(headers.get("host", "localhost")):
            return _error(
                421,
                "This service answers to localhost only. For other names, start it with --host.",
            )
        if "transfer-encoding" in headers:
            return _error(411, "Send the body with a Content-Length.")
        if int(headers.get("content-length", 0)) > LARGEST_BODY:
            return _error(413, f"A request has at most {LARGEST_BODY:,} bytes.")
        return None


def _is_loopback(host: str) -> bool:
    without_port = host.rpartition(":")[0]
    return host in _LOOPBACK_NAMES or without_port in _LOOPBACK_NAMES


def _error(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": message}, status)
