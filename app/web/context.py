"""What a route can ask for: the running service, and who is calling."""

from dataclasses import dataclass
from hmac import compare_digest
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from app.jobs.submission import Backend
from app.settings import Settings, key_digest
from app.web.endings import Endings
from app.worker.engine import Worker


@dataclass(frozen=True)
class Service(Backend):
    endings: Endings
    worker: Worker | None


_bearer = HTTPBearer(auto_error=False, description="Needed once the operator has set keys.")


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Running = Annotated[Service, Depends(_service)]


async def _owner(request: Request, _documented: Annotated[object, Depends(_bearer)]) -> str:
    owner: str = request.state.owner  # the guard has checked the key or the cookie
    return owner


Owner = Annotated[str, Depends(_owner)]


def owner_of(settings: Settings, key: str) -> str | None:
    """Every key is compared, by digest and in constant time, so timing tells nothing about any."""
    given = key_digest(key)
    owners = [owner for digest, owner in settings.owners.items() if compare_digest(digest, given)]
    return owners[0] if owners else None
