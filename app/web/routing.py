"""Reading and writing JSON quickly, and paging through lists."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field
from pydantic_core import from_json, to_json

from app.settings import Settings
from app.web.problems import documented
from sineless.errors import InvalidError, MediaTypeError

Id = Annotated[str, Path(description="The id that came back when it was created.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="Most items in the answer.")]
_CURSOR_HELP = "The `next` of the page before."
IdCursor = Annotated[str | None, Query(pattern=r"^[0-9a-f-]{36}$", description=_CURSOR_HELP)]
OffsetCursor = Annotated[str, Query(pattern=r"^[0-9]{1,9}$", description=_CURSOR_HELP)]


class Page[Item](BaseModel):
    """Part of a list."""

    items: list[Item] = Field(description="The items.")
    next: str | None = Field(description="Pass as `cursor` for more. Null on the last page.")


def json_response(
    content: Any, status: int = 200, headers: dict[str, str] | None = None
) -> Response:
    """Skips validation, which is slow for long arrays and could refuse an old release's result."""
    return Response(to_json(content, inf_nan_mode="null"), status, headers, "application/json")


def page_by_id(items: list[dict[str, Any]], limit: int) -> Response:
    """`items` holds one more than `limit` if there is another page."""
    more = len(items) > limit
    return json_response({"items": items[:limit], "next": items[limit - 1]["id"] if more else None})


def parse_json(body: bytes, settings: Settings) -> Any:
    """Parsed, a body takes up to 30 times its size, so one far past the limit is refused unread."""
    limit = settings.max_values
    besides = min(5 * limit, 50_000_000) + 10_000  # times, names and labels
    if len(body) > limit and (items := body.count(b",")) > limit + besides:
        raise InvalidError(
            "body", f"holds {items:,} items; the limit is {limit:,} values. Use fewer."
        )
    try:
        return from_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise InvalidError("body", f"is not valid JSON: {error}.") from None


class _Route(APIRoute):
    """Refuses unknown query parameters, and parses JSON several times faster than FastAPI would."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        known = {
            name
            for parameter in self.dependant.query_params
            for name in getattr(parameter.field_info.annotation, "model_fields", [parameter.alias])
        }

        async def checked(request: Request) -> Response:
            for name in sorted(request.query_params.keys() - known):
                choice = f"Known: {', '.join(sorted(known))}." if known else "Remove it."
                raise InvalidError(name, f"is not a query parameter of this operation. {choice}")
            if self.body_field is not None and (body := await request.body()):
                if "json" not in request.headers.get("content-type", "").lower():
                    raise MediaTypeError("Send JSON, with 'Content-Type: application/json'.")
                request._json = parse_json(body, request.app.state.service.settings)
            return await handle(request)

        return checked


def new_router(prefix: str, tag: str) -> APIRouter:
    return APIRouter(
        prefix=prefix, tags=[tag], route_class=_Route, responses=documented(401, 422, 503)
    )
