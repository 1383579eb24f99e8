"""What a route can ask for: the running service, and who is calling."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from app.db import Database
from app.errors import UnauthorizedError
from app.jobs.endings import Endings
from app.settings import DEFAULT_OWNER, Settings, key_digest
from app.worker.engine import JobQueue, Worker


@dataclass(frozen=True)
class Service:
    settings: Settings
    database: Database
    queue: JobQueue
    endings: Endings
    worker: Worker | None


_bearer = HTTPBearer(auto_error=False, description="Needed once the operator has set keys.")


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Running = Annotated[Service, Depends(_service)]


async def _owner(
    service: Running, credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> str:
    return owner_of(service.settings, credentials.credentials if credentials else "")


def owner_of(settings: Settings, key: str) -> str:
    if not settings.owners:
        return DEFAULT_OWNER
    # The look-up is by digest, so its timing tells nothing about any key.
    if owner := settings.owners.get(key_digest(key)):
        return owner
    raise UnauthorizedError(
        "Send a valid key in the header 'Authorization: Bearer KEY'.",
        {"WWW-Authenticate": "Bearer"},
    )


Owner = Annotated[str, Depends(_owner)]
