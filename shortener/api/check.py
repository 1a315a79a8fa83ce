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
from shortener.api.bodies import Body
from shortener.api.expand import ExpansionOut
from shortener.api.schemas import FindingOut
from shortener.checker.expansion import message_as_json
from shortener.checker.messages.checking import (
    check_message,
    parts_of_json_string,
    parts_of_text,
    throttled_check,
)
from shortener.core.refusals import Refusal
from shortener.web.gateway import MAX_BODY_BYTES

router = Router()

_MESSAGE = re.compile(
    rb'"message"\s*+:\s*+("(?:[^"\\\0-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+")'
)
_LONG_MESSAGE = "plainlink.long_message"


class MessageIn(Body):
    message: str
    format: Literal["text", "html", "eml"] = "text"


class SenderOut(Schema):
    name: str
    address: str


class MailOut(Schema):
    role: Literal["mail", "attached", "quoted"]
    senders: list[SenderOut]
    subject: str
    date: str = Field(description="In ISO 8601 if we could read it, and otherwise as written.")
    reply_to: list[str]


class AttachmentOut(Schema):
    name: str
    type: str
    size: int = Field(description="In bytes.")
    sha256: str
    is_program: bool


class CheckOut(Schema):
    level: Literal["none", "note", "warning", "danger"] = Field(
        description="The worst of any link, and of the warnings and dangers in `findings`."
    )
    summary: str = Field(description="Plain text for a ticket, with every address defanged.")
    links: list[ExpansionOut] = Field(description="Each distinct link, the worst first.")
    complete: bool = Field(description="No part was left unread, and the list was not cut.")
    findings: list[FindingOut] = Field(description="About the message as a whole.")
    mails: list[MailOut] = Field(description="What each mail says about itself.")
    attachments: list[AttachmentOut]


def _reading_large_body(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Only this call takes a large body, which must wait for its turn before it is in memory."""

    @wraps(view)
    def wrapper(request: HttpRequest) -> HttpResponse:
        with throttled_check(caller(request)):
            # `request.body` would refuse more than 2.5 MB. The gateway has applied our own limit.
            request._body = _without_long_message(request, request.read())
            return view(request)

    return wrapper


def _without_long_message(request: HttpRequest, body: bytes) -> bytes:
    """Parsing takes up to thirty times a body's size, so a long message is set aside unparsed."""
    if len(body) <= MAX_BODY_BYTES:
        return body
    found = _MESSAGE.search(body)
    start, end = found.span(1) if found else (0, 0)
    if len(body) - (end - start) > MAX_BODY_BYTES:
        message = _("Only a valid JSON string in “message” may make this body so large.")
        raise Refusal("too-large", message, status=413)
    request.META[_LONG_MESSAGE] = memoryview(body)[start:end]
    return body[:start] + b'""' + body[end:]


@router.post("/check", response=CheckOut, summary="Check every link in a message")
@decorate_view(_reading_large_body)
def check(request: HttpRequest, body: MessageIn) -> dict[str, object]:
    """Checks every link in a text, a page or a mail. Nothing is kept, and nothing is fetched."""
    if not body.message and (literal := request.META.pop(_LONG_MESSAGE, None)):
        parts = parts_of_json_string(literal, body.format)
    else:
        parts = parts_of_text(body.message, body.format)
    return message_as_json(check_message(parts))
