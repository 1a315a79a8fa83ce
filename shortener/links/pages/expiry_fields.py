"""A start or an expiry as a form asks for it: a time on the wall clock, and whose clock that is."""

from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django import forms
from django.conf import settings
from django.forms.utils import flatatt
from django.utils.dateparse import parse_datetime
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from shortener.core.refusals import Refusal, invalid_field
from shortener.links.models import Link

WALL_CLOCK = "%Y-%m-%dT%H:%M"


@cache
def zones() -> list[str]:
    # The sign of a name such as Etc/GMT+2 is the opposite of what people expect.
    addresses = {name for name in available_timezones() if "/" in name and name[:4] != "Etc/"}
    return sorted(addresses | {"UTC", settings.TIME_ZONE})


@cache
def _zone_options() -> str:
    return "".join(format_html("<option>{}</option>", zone) for zone in zones())


class ZoneSelect(forms.Widget):
    """Django's `Select` would render a template for each of some 500 zones on every start page."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = value if value in zones() else settings.TIME_ZONE
        options = _zone_options().replace(f"<option>{chosen}<", f"<option selected>{chosen}<")
        attributes = flatatt(self.build_attrs(self.attrs, attrs) | {"name": name})
        return format_html("<select{}>{}</select>", attributes, mark_safe(options))


def expiry_zone(link: Link) -> str:
    """The zone in which to show a link's start and expiry: the one in which they were entered."""
    return link.expiry_zone if link.expiry_zone in zones() else settings.TIME_ZONE


def wall_clock(moment: datetime | None, zone: str) -> str | None:
    return moment.astimezone(ZoneInfo(zone)).strftime(WALL_CLOCK) if moment else None


def read_expiry(text: str, zone: str) -> datetime | None:
    unreadable = _("Write the expiry as a date and time, such as 2030-12-31 18:00.")
    return _read_time(text, zone, "expires_at", unreadable)


def read_start(text: str, zone: str) -> datetime | None:
    unreadable = _("Write the start as a date and time, such as 2030-12-31 18:00.")
    return _read_time(text, zone, "starts_at", unreadable)


def _read_time(text: str, zone: str, field: str, unreadable: str) -> datetime | None:
    """A time that occurs twice, as clocks go back, means the first of the two."""
    if not text.strip():
        return None
    try:
        moment = parse_datetime(text.strip())
    except ValueError:
        moment = None
    if moment is None:
        raise invalid_field(field, unreadable)
    if moment.tzinfo:
        return moment
    zone = zone or settings.TIME_ZONE
    if zone not in zones():
        message = _("Choose a time zone from the list.")
        raise Refusal("invalid-time-zone", message, field="time_zone")
    moment = moment.replace(tzinfo=ZoneInfo(zone))
    if moment.timestamp() > moment.replace(fold=1).timestamp():
        message = _("Clocks in %(zone)s skip this time when they go forward. Choose another.")
        raise invalid_field(field, message % {"zone": zone})
    return moment
