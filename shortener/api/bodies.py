"""Reading a call's JSON body, and bounding it before it is validated.

Pydantic describes every fault that it finds, at about a kilobyte each. So whatever could hold many
faults is counted first. Texts are left to the functions that take them, which measure them first.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from django.utils.translation import gettext as _
from pydantic import BaseModel, model_validator

from shortener.core.refusals import Refusal

MAX_FIELDS = 100
MAX_ENTRIES = 1000
MAX_QUOTED_LENGTH = 100


class Body(BaseModel):
    """The base of every object that a call takes."""

    # The lists that take fewer than `MAX_ENTRIES`, so that a refusal names the limit that counts.
    list_limits: ClassVar[dict[str, int]] = {}

    @model_validator(mode="before")
    @classmethod
    def require_bounded(cls, given: object) -> object:
        if not isinstance(given, dict):
            raise Refusal("invalid-request", _("Send a JSON object here."), field="body")
        if len(given) > MAX_FIELDS:
            message = _("This object has %(count)d fields; the limit is %(max)d.")
            raise Refusal("invalid-request", message % {"count": len(given), "max": MAX_FIELDS})
        for name, value in given.items():
            if isinstance(value, list) and len(value) > MAX_ENTRIES and name in cls.model_fields:
                message = _("The list “%(name)s” has %(count)d entries; the limit is %(max)d.")
                limit = cls.list_limits.get(name, MAX_ENTRIES)
                message %= {"name": name, "count": len(value), "max": limit}
                raise Refusal("invalid-request", message, field=name)
        return given


def invalid_value(place: Sequence[object], fault: Mapping[str, Any]) -> Refusal:
    """The refusal for one of Pydantic's faults. An unknown field's name may be of any length."""
    field = ".".join(map(str, place))
    if len(field) > MAX_QUOTED_LENGTH:
        field = f"{field[:MAX_QUOTED_LENGTH]}…"
    return Refusal("invalid-request", f"{field}: {fault['msg']}.", field=field)


def unreadable(cause: BaseException | None) -> Refusal:
    """The refusal for a body on which `json.loads` has failed."""
    if isinstance(cause, RecursionError):
        message = _("The request's body is nested too deeply. No call takes more than four levels.")
    elif isinstance(cause, ValueError) and not isinstance(
        cause, json.JSONDecodeError | UnicodeError
    ):
        message = _("A number in the request's body has more than %(max)d digits.")
        message %= {"max": sys.get_int_max_str_digits()}
    else:
        message = _("The request's body is not valid JSON.")
    return Refusal("bad-request", message, status=400)
