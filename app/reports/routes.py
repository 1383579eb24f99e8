"""/v1/jobs/{id}/report"""

from app.web.routing import new_router

router = new_router("/v1/jobs", "jobs")
