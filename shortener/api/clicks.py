"""The call that adds up the clicks of many links."""

from datetime import date

from django.http import HttpRequest
from ninja import Field, Query, Router
from pydantic import BaseModel

from shortener.api.auth import NEEDS_TOKEN, caller
from shortener.api.link_documents import Document
from shortener.api.link_schemas import LinkFilter
from shortener.api.links import matching_links
from shortener.clicks.ranges import MAX_DAYS, USUAL_DAYS, day_range
from shortener.clicks.reports import clicks_by_day

router = Router(tags=["clicks"])


class ClicksQuery(LinkFilter):
    start: str = Field(
        "",
        alias="from",
        description=f"The first day, such as 2030-12-01. By default, {USUAL_DAYS} days are given.",
    )
    end: str = Field(
        "", alias="to", description=f"The last day; by default today. At most {MAX_DAYS} in all."
    )


class DayOut(BaseModel):
    day: date
    clicks: int
    bot_clicks: int


class ClicksOut(BaseModel):
    clicks: int = Field(description="By people. Totals imported without days are in no range.")
    bot_clicks: int
    days: list[DayOut] = Field(description="Every day of the range, oldest first.")


@router.get("/clicks", response=ClicksOut, openapi_extra=NEEDS_TOKEN)
def clicks(request: HttpRequest, query: Query[ClicksQuery]) -> Document:
    """The clicks of the links that `GET /links` lists for the same filters, day by day."""
    links = matching_links(caller(request), query)
    days = clicks_by_day(links, day_range(query.start, query.end))
    return {
        "clicks": sum(day.clicks for day in days),
        "bot_clicks": sum(day.bot_clicks for day in days),
        "days": [
            {"day": day.start, "clicks": day.clicks, "bot_clicks": day.bot_clicks} for day in days
        ],
    }
