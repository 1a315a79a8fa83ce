"""The API call that explains an address."""

from typing import Literal

from django.http import HttpRequest
from ninja import Field, Router, Schema

from shortener.api.auth import caller, token_required
from shortener.api.bodies import Body
from shortener.api.schemas import FindingOut
from shortener.checker.expansion import as_json, expand
from shortener.fetcher import Outcome

router = Router()


class Question(Body):
    url: str
    base: str | None = None
    follow: bool = False
    browser: bool = Field(False, description="Also run the page's scripts. It needs a token.")


class HopOut(Schema):
    url: str
    status: int | None
    via: str
    findings: list[FindingOut]


class DownloadOut(Schema):
    name: str
    type: str


class ExpansionOut(Schema):
    url: str | None
    site: str | None
    level: Literal["none", "note", "warning", "danger"] = Field(
        description="The worst that we found anywhere in the chain."
    )
    findings: list[FindingOut]
    block_notice: str | None
    unwrapped: list[str]
    carried: list[str] = Field(description="Addresses of other sites that it may lead to.")
    hops: list[HopOut]
    final_url: str | None
    outcome: Outcome
    complete: bool = Field(
        description="We reached a page that answered 2xx and gave no sign of leading on."
    )
    explanation: str | None
    title: str | None
    download: DownloadOut | None
    browser: bool = Field(description="The hops are those of a real browser.")
    picture: str | None = Field(description="The browser's last page, as a `data:` address.")
    summary: str = Field(description="Plain text for a ticket, with every address defanged.")


@router.post("/expand", response=ExpansionOut, summary="Explain any address")
def explain(request: HttpRequest, body: Question) -> dict[str, object]:
    """Refused addresses too. `follow` and `browser` make requests, which can spend a link."""
    by, base = caller(request), body.base or ""
    if body.browser and by.is_anonymous:
        raise token_required()
    return as_json(expand(body.url, by=by, base=base, follow=body.follow, browser=body.browser))
