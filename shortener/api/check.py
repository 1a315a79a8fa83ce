"""The API call that checks every link in a message."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Literal

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja import Field, Router, Schema
from ninja.decorators import decorate_view

from shortener.api.auth import caller
from shortener.api.bodies import MAX_FIELDS, Body
from shortener.api.expand import ExpansionOut
from shortener.api.schemas import FindingOut
from shortener.core.gateway import MAX_BODY_BYTES
from shortener.core.refusals import Refusal
from shortener.preview.expansion import message_as_json
from shortener.preview.messages.checking import check_message, parts_of_text, turn_to_check

router = Router()

_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


class MessageIn(Body):
    message: str
    format: Literal["text", "html", "eml"] = "text"


class CheckOut(Schema):
    level: Literal["none", "note", "warning", "danger"] = Field(
        description="The worst of any link, and at least `warning` unless `complete`."
    )
    summary: str = Field(description="Plain text for a ticket, with every address defanged.")
    links: list[ExpansionOut] = Field(description="Each distinct link, the worst first.")
    complete: bool = Field(description="No part was left unread, and the list was not cut.")
    findings: list[FindingOut] = Field(description="About the message as a whole.")


def _reading_large_body(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Only this call takes a large body, which must wait for its turn before it is in memory."""

    @wraps(view)
    def wrapper(request: HttpRequest) -> HttpResponse:
        with turn_to_check(caller(request)):
            # `request.body` would refuse more than 2.5 MB. The gateway has applied our own limit.
            request._body = body = request.read()
            # Parsing many small values takes thirty times their size.
            if len(_JSON_STRING.sub(b"", body, count=2 * MAX_FIELDS)) > MAX_BODY_BYTES:
                message = _("Only the text of “message” may make this body so large.")
                raise Refusal("too-large", message, status=413)
            return view(request)

    return wrapper


@router.post("/check", response=CheckOut, summary="Check every link in a message")
@decorate_view(_reading_large_body)
def check(request: HttpRequest, body: MessageIn) -> dict[str, object]:
    """Checks every link in a text, a page or a mail. Nothing is kept, and nothing is fetched."""
    return message_as_json(check_message(parts_of_text(body.message, body.format)))
