"""What the operator may change about the look of every page."""

from django.conf import settings
from django.http import HttpRequest


def branding(request: HttpRequest) -> dict[str, object]:
    return {"site_name": settings.PLAINLINK_NAME, "contact": settings.PLAINLINK_CONTACT}
