"""What is refused before a request's body is read."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi.security.utils import get_authorization_scheme_param
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.errors import ForbiddenError, SinelessError, TooLargeError
from app.settings import Settings
from app.web.context import owner_of
from app.web.problems import problem_response

_OPEN_PATHS = ("/health/live", "/health/ready", "/docs", "/openapi.json")
_OPEN_FOLDER = "/static-offline-docs/"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        try:
            self._admit(scope)
        except SinelessError as error:
            return await problem_response(error)(scope, receive, send)
        received = 0

        async def counted() -> Message:  # a chunked body declares no length
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            self._check_size(received)
            return message

        await self.app(scope, counted, send)

    def _admit(self, scope: Scope) -> None:
        headers, path = Headers(scope=scope), scope["path"]
        if not self.settings.owners:
            _refuse_other_sites(headers)
        elif path not in _OPEN_PATHS and not path.startswith(_OPEN_FOLDER):
            owner_of(self.settings, get_authorization_scheme_param(headers.get("authorization"))[1])
        self._check_size(int(headers.get("content-length", 0)))

    def _check_size(self, size: int) -> None:
        if size > self.settings.max_body_bytes:
            raise TooLargeError(
                f"The body is over the limit of {self.settings.max_body_bytes} bytes. Send less, "
                "or have the operator raise SINELESS_MAX_BODY_BYTES."
            )


def _refuse_other_sites(headers: Headers) -> None:
    """Without keys, any web page could drive the service through its visitor's browser."""
    host = headers.get("host", "")
    try:
        local = is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        local = False
    if not local:
        raise ForbiddenError(
            "Without keys, the service answers only to localhost. Set SINELESS_API_KEYS to reach "
            "it by another name."
        )
    if headers.get("origin", f"http://{host}").partition("://")[2] != host:
        raise ForbiddenError("Requests from pages of another site are refused.")
