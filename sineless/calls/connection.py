"""HTTP to a service: retrying what is safe to retry, paging, and raising its errors."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import httpx
from pydantic import ValidationError
from pydantic_core import from_json

from sineless.errors import InvalidError, Problem, SinelessError, UnavailableError, error_of

_TRY_LATER = (429, 503)  # the service has done nothing
_LOST_ON_THE_WAY = (502, 504)  # a proxy's answers, after which the service may have acted
_TIMEOUT = httpx.Timeout(300, connect=10)
_LONGEST_PAUSE = 5


class Connection:
    def __init__(self, url: str, key: str | None, patience: float) -> None:
        key = (key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InvalidError("key", "holds characters that a header cannot. Copy it again.")
        try:
            self._url = httpx.URL(url)
        except httpx.InvalidURL as error:
            raise InvalidError(
                "url", f"is no address ({error}). Write it like http://HOST:8000."
            ) from None
        if self._url.scheme not in ("http", "https"):
            raise InvalidError("url", "must begin with http:// or https://.")
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._patience, self._has_answered = patience, False
        self._sessions: dict[int, httpx.Client] = {}

    @property
    def _session(self) -> httpx.Client:
        """One for each process: after a fork, two would read from the same sockets."""
        if (process := os.getpid()) not in self._sessions:
            session = httpx.Client(base_url=self._url, headers=self._headers, timeout=_TIMEOUT)
            self._sessions.setdefault(process, session)
        return self._sessions[process]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sessions": {}}

    def close(self) -> None:
        if session := self._sessions.pop(os.getpid(), None):
            session.close()

    def send(self, method: str, path: str, **request: Any) -> Any:
        """The answer's JSON."""
        is_repeatable = method == "GET" or "Idempotency-Key" in request.get("headers", {})
        deadline, pause = time.monotonic() + self._patience, 0.1
        while True:
            try:
                answer = self._session.request(method, path, **request)
            except httpx.TransportError as failure:
                error: SinelessError = self._unreachable(failure)
                # An address that has never answered is more likely wrong than restarting.
                is_unsent = isinstance(failure, httpx.ConnectError | httpx.ConnectTimeout)
                may_retry = self._has_answered if is_unsent else is_repeatable
            else:
                self._has_answered = True
                if answer.is_success:
                    return self._parsed(answer)
                error, status = _error_in(answer), answer.status_code
                may_retry = status in _TRY_LATER or (is_repeatable and status in _LOST_ON_THE_WAY)
                if (asked := answer.headers.get("retry-after", "")).isdecimal():
                    pause = max(pause, int(asked))
            if not may_retry or time.monotonic() + pause > deadline:
                raise error
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def try_once(self, method: str, path: str) -> None:
        """For tidying up after an error, which must not hide it or hold it up."""
        with suppress(httpx.HTTPError):
            self._session.request(method, path, timeout=5)

    def pages(self, path: str, **query: Any) -> Iterator[list[dict[str, Any]]]:
        while True:
            page = self.send("GET", path, params=query)
            yield page["items"]
            if page["next"] is None:
                return
            query["cursor"] = page["next"]

    def _parsed(self, answer: httpx.Response) -> Any:
        try:
            return from_json(answer.content) if answer.status_code != 204 else None
        except ValueError:
            raise self._unreachable("its answer is not JSON") from None

    def _unreachable(self, cause: object) -> UnavailableError:
        address = self._url.copy_with(userinfo=b"")
        return UnavailableError(f"No Sineless service answers at {address} ({cause}).")


def _error_in(answer: httpx.Response) -> SinelessError:
    try:
        return error_of(Problem.model_validate_json(answer.content))
    except ValidationError:  # from a proxy, or another program
        status, title = answer.status_code, answer.reason_phrase
        detail = f"The answer was {status} {title}, which did not come from a Sineless service."
        return error_of(Problem(type="about:blank", title=title, status=status, detail=detail))
