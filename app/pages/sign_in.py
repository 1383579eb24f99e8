"""Trading a key for a cookie, and giving the cookie up."""

import re
from typing import Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response

from app.pages.rendering import go_to, render
from app.web.context import Running, owner_of
from app.web.cookies import COOKIE, LIFETIME, SIGN_IN, SIGN_OUT, cookie_for
from sineless.errors import TooLargeError

_MOST_BYTES = 8192

router = APIRouter()


def sign_in_form(then: str, was_wrong: bool = False) -> Response:
    form = render("sign_in.html", 401, then=_own_path(then), was_wrong=was_wrong)
    form.headers["WWW-Authenticate"] = "Bearer"
    return form


@router.get(SIGN_IN)
def return_to_sign_in() -> Response:
    return go_to("/")


@router.post(SIGN_IN)
async def sign_in(request: Request, service: Running) -> Response:
    body = b""
    async for chunk in request.stream():  # anyone can post here, so little is read
        if len(body := body + chunk) > _MOST_BYTES:
            raise TooLargeError(f"The form is over {_MOST_BYTES} bytes. Send only the key.")
    form = dict(parse_qsl(body.decode(errors="replace")))
    key, then = form.get("key", "").strip(), _own_path(form.get("then", ""))
    if not service.settings.owners:
        return go_to(then)
    if not owner_of(service.settings, key):
        return sign_in_form(then, was_wrong=True)
    answer = go_to(then)
    answer.set_cookie(COOKIE, cookie_for(key), LIFETIME, **_attributes(request))
    return answer


@router.post(SIGN_OUT)
def sign_out(request: Request) -> Response:
    answer = go_to("/")
    answer.delete_cookie(COOKIE, **_attributes(request))
    return answer


def _attributes(request: Request) -> dict[str, Any]:
    # Behind a proxy that ends TLS, only the browser's Origin shows that it is there.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    return {"httponly": True, "samesite": "strict", "secure": secure}


def _own_path(path: str) -> str:
    return path if re.fullmatch(r"(/[\w-]+)+", path, re.ASCII) else "/"
