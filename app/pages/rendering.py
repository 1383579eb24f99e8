"""Answering with a page, whether the request went well or not."""

from base64 import b64encode
from collections.abc import Callable, Coroutine
from hashlib import sha256
from importlib.resources import files
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from jinja2 import ChoiceLoader, PackageLoader

from sineless.errors import SinelessError
from sineless.report.templating import POLICY, templates

_SCRIPT = files("app.pages").joinpath("templates/page.js").read_text("utf-8")
_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; connect-src 'self'; form-action 'self'; "
    f"frame-ancestors 'none'; script-src 'sha256-{b64encode(sha256(_SCRIPT.encode()).digest()).decode()}'",
    "Cache-Control": "no-store",  # so that the back button shows nothing after signing out
}
_templates = templates.overlay(
    loader=ChoiceLoader([PackageLoader("app.pages"), PackageLoader("sineless.report")])
)


def render(template: str, status: int = 200, **context: Any) -> HTMLResponse:
    text = _templates.get_template(template).render(context, script=_SCRIPT)
    return HTMLResponse(text, status, _HEADERS)


def page(
    request: Request, template: str, refusal: SinelessError | None = None, **context: Any
) -> HTMLResponse:
    """A page for a caller who has been let in."""
    has_keys = bool(request.app.state.service.settings.owners)
    signed_in = request.state.owner if has_keys else None
    status = refusal.status if refusal else 200
    return render(template, status, refusal=refusal, signed_in=signed_in, **context)


def go_to(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)


class _Route(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def with_refusals_as_pages(request: Request) -> Response:
            try:
                return await handle(request)
            except SinelessError as error:
                return page(request, "refused.html", error)

        return with_refusals_as_pages


def new_page_router() -> APIRouter:
    return APIRouter(route_class=_Route)
