"""What the calls about links take and give. Descriptions appear in the OpenAPI document."""

from datetime import datetime
from typing import Annotated, Literal

from ninja import Field, Schema
from pydantic import BaseModel, ConfigDict, SkipValidation, StrictBool, StrictInt

from shortener.api.bodies import MAX_ENTRIES, Body
from shortener.api.schemas import DOMAIN_HELP, FindingOut, Problem
from shortener.links.options import MAX_TAGS
from shortener.links.owners.last_check import CheckResult
from shortener.links.status import Status

Expiry = Annotated[datetime | None, Field(description="With a time zone, such as Z or +02:00.")]
VisitLimit = Annotated[
    StrictInt | None, Field(description="Visits by people before the link expires.")
]
PreviewFirst = Annotated[StrictBool, Field(description="Always show the preview first.")]
MayTrace = Annotated[
    StrictBool,
    Field(description="False stops our own visits, which can spend a one-time link."),
]
Tags = Annotated[list[str], Field(fail_fast=True)]
GroupName = Annotated[str | None, Field(description="The name of one of your groups.")]


class Strict(Body):
    # A misspelt `expires_at` must not quietly make a link that never expires.
    model_config = ConfigDict(extra="forbid")
    list_limits = {"tags": MAX_TAGS}


class NewLink(Strict):
    url: str = Field(examples=["https://example.org/a/long/address"])
    slug: str | None = Field(None, description="Random if absent.")
    domain: str | None = Field(None, description=DOMAIN_HELP)
    title: str | None = None
    tags: Tags | None = None
    expires_at: Expiry = None
    max_visits: VisitLimit = None
    preview_first: PreviewFirst = False
    may_trace: MayTrace = True
    remove_tracking: StrictBool = Field(False, description="Drop utm_source and its like.")
    group: GroupName = None
    reuse: StrictBool = Field(
        False, description="Without a slug: answer 200 with your link to this address, if any."
    )


class NewBatch(Strict):
    # The call validates each entry by itself, so that a fault in one does not refuse the others.
    links: list[SkipValidation[NewLink]] = Field(max_length=MAX_ENTRIES)


class LinkChanges(Strict):
    """Absent fields stay as they are. Null clears a title, tags, an expiry or a visit limit."""

    url: str = ""
    title: str | None = None
    tags: Tags | None = None
    expires_at: Expiry = None
    max_visits: VisitLimit = None
    preview_first: PreviewFirst = False
    may_trace: MayTrace = True
    owner: str | None = Field(None, description="Hand the link to the member of this username.")
    group: GroupName = None


class LinkFilter(Schema):
    q: str = Field("", description="Words in the slug, destination or title, or a tag.")
    tag: str = ""
    group: str = Field("", description="The name of one of your groups.")
    domain: str = Field("", description=f"{DOMAIN_HELP} `*` lists all.")
    status: Status | Literal["trouble"] | None = Field(
        None,
        description="`trouble` is blocked, warned, gone or broken. By default, all but deleted.",
    )


class LinkQuery(LinkFilter):
    limit: int = Field(50, ge=1, le=200)
    cursor: str = Field("", description="`next_cursor` of the page before.")


class LinkOut(BaseModel):
    """The fields from `title` on are present only for the owner and moderators."""

    slug: str
    domain: str = Field(description="The host of its short domain.")
    short_url: str
    preview_url: str
    qr_svg_url: str
    qr_png_url: str
    url: str | None = Field(description="Null where the preview hides it, or while under repair.")
    status: Status
    findings: list[FindingOut]
    created_at: datetime
    expires_at: datetime | None
    destination_changed_at: datetime | None
    manage_url: str = Field("", description="Only in the answer to an anonymous creation.")
    title: str = ""
    tags: list[str] = []
    max_visits: int | None = None
    visits_left: int | None = None
    preview_first: bool = False
    may_trace: bool = True
    owner: str | None = None
    group: str | None = None
    clicks: int = 0
    bot_clicks: int = 0
    check_result: CheckResult | None = Field(None, description="Of our latest visit, if any.")
    checked_at: datetime | None = None
    broken_since: datetime | None = Field(None, description="Null unless it is broken or gone.")


class BatchOut(BaseModel):
    results: list[LinkOut | Problem] = Field(description="One for each entry, in their order.")


class LinkPage(Schema):
    items: list[LinkOut]
    next_cursor: str | None
    next: str | None = Field(description="The address of the next page.")
