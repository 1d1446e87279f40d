"""Answers the commonest request, `GET /rewrite?q=…` for a short query, without FastAPI's router.

That takes a fifth of such a request's time. Anything else, and any error, is left to the route.
"""

from contextlib import suppress
from urllib.parse import unquote_plus

from starlette.requests import Request
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from malmoi.errors import MalmoiError
from malmoi.server.limits import is_short


class Shortcut:
    def __init__(self, app: ASGIApp, route: Route) -> None:
        self._app = app
        self._route = route

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = None
        if scope.get("path") == self._route.path and scope.get("method") == "GET":
            name, _, value = scope["query_string"].decode("latin-1").partition("=")
            query = unquote_plus(value)
            if name == "q" and "&" not in value and is_short(query):
                scope["route"] = self._route
                with suppress(MalmoiError):
                    response = await self._route.endpoint(Request(scope, receive), query)
        await (response or self._app)(scope, receive, send)
