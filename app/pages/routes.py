"""/, and the pages that it leads to."""

from fastapi import APIRouter

from app.pages import datasets, jobs, lists, sign_in

router = APIRouter(include_in_schema=False)
for part in (lists, datasets, jobs, sign_in):
    router.include_router(part.router)
