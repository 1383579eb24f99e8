"""Serving the application, with an id, a log line and a count for every request."""

import logging
import re
import socket
import time
from contextlib import suppress

import uvicorn
from fastapi import FastAPI
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bind_contextvars

from app.db import new_id
from app.web.metrics import REQUEST_SECONDS

log = logging.getLogger(__name__)
_REQUEST_ID = "X-Request-ID"


def run_server(app: FastAPI, host: str, port: int) -> None:
    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            app.state.service.endings.close()
            await super().shutdown(sockets)

    options = uvicorn.Config(
        _Observed(app), host, port, log_config=None, access_log=False, timeout_graceful_shutdown=10
    )
    with suppress(KeyboardInterrupt):
        Server(options).run()


class _Observed:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        given = Headers(scope=scope).get(_REQUEST_ID, "")
        request_id = given if re.fullmatch(r"[\w.:=-]{1,100}", given, re.ASCII) else new_id()
        bind_contextvars(request_id=request_id)
        began, status = time.perf_counter(), 500

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)[_REQUEST_ID] = request_id
            await send(message)

        try:
            await self.app(scope, receive, stamped)
        finally:
            seconds = time.perf_counter() - began
            # By the operation's name, so that callers cannot make up labels.
            operation = getattr(scope.get("route"), "name", "other")
            REQUEST_SECONDS.labels(operation, status).observe(seconds)
            if not scope["path"].startswith("/health/"):
                request = {"method": scope["method"], "path": scope["path"], "status": status}
                log.info("Request", extra=request | {"seconds": round(seconds, 4)})
