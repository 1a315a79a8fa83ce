"""The API call that explains an address."""

from django.http import HttpRequest
from ninja import Router, Schema

from shortener.api.auth import caller
from shortener.api.schemas import FindingOut
from shortener.fetcher import Outcome
from shortener.preview.expansion import expand

router = Router()


class Question(Schema):
    url: str
    base: str | None = None
    follow: bool = False


class HopOut(Schema):
    url: str
    status: int | None
    via: str
    findings: list[FindingOut]


class ExpansionOut(Schema):
    url: str | None
    site: str | None
    findings: list[FindingOut]
    block_notice: str | None
    unwrapped: list[str]
    hops: list[HopOut]
    final_url: str | None
    outcome: Outcome
    explanation: str | None
    title: str | None


@router.post("/expand", response=ExpansionOut, summary="Explain any address")
def explain(request: HttpRequest, body: Question) -> dict[str, object]:
    """Refused addresses too. Only `follow` makes requests, which can spend a one-time link."""
    return expand(body.url, by=caller(request), base=body.base or "", follow=body.follow).as_json()
