"""Every refusal is `{"error": …}`, and repeats nothing private."""

from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

from malmoi.errors import InputError, MalmoiError
from malmoi.korean.normalize import masked

_ADVICE = {
    404: "There is no such route. /openapi.json lists them.",
    405: "This route takes another method.",
}


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": message}, status, headers)


async def _of_http(request: Request, error: HTTPException) -> JSONResponse:
    return refusal(error.status_code, _ADVICE.get(error.status_code, error.detail), error.headers)


async def _of_parameters(request: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own reply would echo the input."""
    problems = []
    for problem in error.errors()[:3]:
        place, *field = map(str, problem["loc"])
        problems.append(f"{'.'.join(field) or place}: {problem['msg']}")
    return refusal(422, "; ".join(problems))


async def _of_malmoi(request: Request, error: MalmoiError) -> JSONResponse:
    if isinstance(error, InputError):
        return refusal(400, masked(str(error)))
    return refusal(500, "The build cannot be read. Run malmoi verify.")


async def _of_a_fault(request: Request, error: Exception) -> JSONResponse:
    return refusal(500, "The service failed. Its log says why.")


HANDLERS: dict[Any, Any] = {
    HTTPException: _of_http,
    RequestValidationError: _of_parameters,
    MalmoiError: _of_malmoi,
    Exception: _of_a_fault,
}
