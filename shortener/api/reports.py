"""The API call that reports links to the moderators."""

from typing import Annotated

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status

import urlcore
from shortener.api.auth import caller
from shortener.api.bodies import Body
from shortener.api.schemas import DOMAIN_HELP, Problem
from shortener.links.domains.known import domain_named
from shortener.moderation import reports
from shortener.moderation.models import ReportReason

router = Router(tags=["reports"])


class NewReport(Body):
    list_limits = {"links": reports.MAX_LINKS}

    links: Annotated[
        list[Annotated[str, Field(max_length=urlcore.MAX_LENGTH)]],
        Field(min_length=1, max_length=reports.MAX_LINKS, description="Short links or slugs."),
    ]
    domain: str | None = Field(None, description=f"For bare slugs. {DOMAIN_HELP}")
    reason: ReportReason
    details: str | None = None


class Receipt(Schema):
    accepted: int = Field(description="How many different links were reported.")
    unknown: list[str] = Field(description="The entries of `links` that name no link here.")


@router.post("/reports", response={202: Receipt, frozenset({400, 401, 422, 429}): Problem})
def report_links(request: HttpRequest, body: NewReport) -> Status[Receipt]:
    """Put links before a moderator. A report alone never blocks a link."""
    found = reports.ids_of(body.links, domain_named(body.domain or ""))
    ids = {pk for pk in found.values() if pk is not None}
    reports.report(ids, body.reason, body.details or "", by=caller(request))
    unknown = [name for name, pk in found.items() if pk is None]
    return Status(202, Receipt(accepted=len(ids), unknown=unknown))
