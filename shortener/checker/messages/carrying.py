"""Carrying a checked message to the next page in a form's field, since we store none of it.

The field is signed, so that no one can make our page vouch for a sender or a trace of their own.
"""

from datetime import timedelta
from functools import cache
from typing import Any, NamedTuple, get_type_hints

from django.core import signing
from django.utils.translation import gettext as _
from pydantic import TypeAdapter

import urlcore
from shortener import __version__
from shortener.checker.messages.checking import CheckedLink, MessageAssessment
from shortener.checker.messages.followed import with_trace
from shortener.checker.messages.link_text import link_text_mismatch
from shortener.core.refusals import Refusal
from shortener.fetcher import Trace
from shortener.preview.assessment import assess
from shortener.screening.rulebook import one_rulebook

MAX_AGE = timedelta(hours=12)
# Another release may not be able to read the field.
_SALT = f"checked-message {__version__}"


class _Link(NamedTuple):
    """Enough to assess a link again."""

    written: str
    named: list[str]
    trace: Trace | None


def as_field(message: MessageAssessment) -> str:
    values = vars(message) | {"links": [_carried(link) for link in message.links]}
    data = {name: each.dump_python(values[name], mode="json") for name, each in _adapters().items()}
    return signing.dumps(data, salt=_SALT, compress=True)


def from_field(field: str) -> MessageAssessment:
    try:
        data = signing.loads(field, salt=_SALT, max_age=MAX_AGE)
    except signing.BadSignature:
        message = _("That page is out of date, so we followed nothing. Check the message again.")
        raise Refusal("stale-form", message) from None
    values = {name: each.validate_python(data[name]) for name, each in _adapters().items()}
    urls = (urlcore.analyze(link.written).url for link in values["links"])
    with one_rulebook(list(filter(None, urls))):
        values["links"] = [_checked(link) for link in values["links"]]
    return MessageAssessment(**values)


@cache
def _adapters() -> dict[str, TypeAdapter[Any]]:
    types = get_type_hints(MessageAssessment) | {"links": list[_Link]}
    return {name: TypeAdapter(each) for name, each in types.items()}


def _carried(link: CheckedLink) -> _Link:
    trace = link.assessment.trace
    named = link.mismatch.named if link.mismatch else []
    return _Link(link.to_explain, named, trace.found if trace else None)


def _checked(carried: _Link) -> CheckedLink:
    assessment = assess(carried.written)
    shown = filter(None, (urlcore.analyze(each).url for each in carried.named))
    if mismatch := link_text_mismatch(assessment, shown):
        assessment = mismatch.added_to(assessment)
    link = CheckedLink(carried.written, assessment, mismatch)
    return with_trace(link, carried.trace)
