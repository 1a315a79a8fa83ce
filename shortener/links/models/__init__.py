"""The tables of links, and of what is recorded about them."""

from .audit import AuditEntry, Effect
from .changelog import Change, ChangeCounter
from .controls import Controls, WaveMode
from .event import LinkEvent
from .link import MAX_REPORT_WEIGHT, Link, ReviewReason, Stop, Tag, links_by_id
from .manage_key import ManageKey
from .trace import Trace

__all__ = [
    "MAX_REPORT_WEIGHT",
    "AuditEntry",
    "Change",
    "ChangeCounter",
    "Controls",
    "Effect",
    "Link",
    "LinkEvent",
    "ManageKey",
    "ReviewReason",
    "Stop",
    "Tag",
    "Trace",
    "WaveMode",
    "links_by_id",
]
