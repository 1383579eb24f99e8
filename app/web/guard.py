"""What is refused before a request's body is read."""

from collections.abc import Callable
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Request, Response
from fastapi.security.utils import get_authorization_scheme_param
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.settings import DEFAULT_OWNER, Settings
from app.web.context import owner_of
from app.web.cookies import COOKIE, SIGN_IN, SIGN_OUT, owner_of_cookie
from app.web.problems import problem_response
from sineless.errors import ForbiddenError, SinelessError, UnauthorizedError

_OPEN_PATHS = ("/health/live", "/health/ready", "/docs", "/openapi.json")
_OPEN_FOLDER = "/static-offline-docs/"
_READS = ("GET", "HEAD")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    def __init__(
        self, app: ASGIApp, settings: Settings, sign_in_form: Callable[[str], Response]
    ) -> None:
        """A browser without a key gets the `sign_in_form`, which leads on to the given path."""
        self.app, self.settings, self.sign_in_form = app, settings, sign_in_form

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def unframeable(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["X-Frame-Options"] = "DENY"
            await send(message)

        request = Request(scope)
        try:
            self._admit(request)
        except SinelessError as error:
            return await self._refusal(request, error)(scope, receive, unframeable)
        received = 0

        async def counted() -> Message:  # a chunked body declares no length
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            self.settings.check_body(received)
            return message

        await self.app(scope, counted, unframeable)

    def _admit(self, request: Request) -> None:
        path = request.scope["path"]
        if not self.settings.owners:
            # Any web page could otherwise drive the service through its visitor's browser.
            _refuse_other_hosts(request)
            _refuse_other_sites(request, maybe_proxied=False)
            request.state.owner = DEFAULT_OWNER
        elif path in (SIGN_IN, SIGN_OUT):
            _refuse_other_sites(request)
        elif path not in _OPEN_PATHS and not path.startswith(_OPEN_FOLDER):
            request.state.owner = self._identify(request)
        self.settings.check_body(int(request.headers.get("content-length", 0)))

    def _identify(self, request: Request) -> str:
        key = get_authorization_scheme_param(request.headers.get("authorization"))[1]
        if owner := owner_of(self.settings, key):
            return owner
        if owner := owner_of_cookie(self.settings, request.cookies.get(COOKIE, "")):
            # SameSite does not hold back a cookie from another port or a sibling domain.
            if request.method not in _READS:
                _refuse_other_sites(request)
            return owner
        raise UnauthorizedError("Send a valid key in the header 'Authorization: Bearer KEY'.")

    def _refusal(self, request: Request, error: SinelessError) -> Response:
        if isinstance(error, UnauthorizedError) and "text/html" in request.headers.get(
            "accept", ""
        ):
            return self.sign_in_form(request.scope["path"] if request.method in _READS else "/")
        return problem_response(error)


def _refuse_other_hosts(request: Request) -> None:
    try:
        local = is_loopback(urlsplit(f"//{request.headers.get('host', '')}").hostname or "")
    except ValueError:
        local = False
    if not local:
        raise ForbiddenError(
            "Without keys, the service answers only to localhost. Set SINELESS_API_KEYS to reach "
            "it by another name."
        )


def _refuse_other_sites(request: Request, maybe_proxied: bool = True) -> None:
    """Following a link from one is allowed. Clients that are not browsers send neither header."""
    headers = request.headers
    site, host = headers.get("sec-fetch-site"), headers.get("host", "")
    follows_link = (
        request.method in _READS
        and headers.get("sec-fetch-mode") == "navigate"
        and headers.get("sec-fetch-dest", "document") == "document"
    )
    is_foreign = headers.get("origin", f"http://{host}").partition("://")[2] != host
    if maybe_proxied and site == "same-origin":  # a proxy may have changed Host, but not this
        return
    if is_foreign or (site not in (None, "none", "same-origin") and not follows_link):
        raise ForbiddenError("Requests from pages of another site are refused.")
