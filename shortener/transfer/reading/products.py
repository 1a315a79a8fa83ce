"""What a product's exports mean but do not say. A product is known by its column names."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from functools import lru_cache

from shortener.transfer.models import DateOrder
from shortener.transfer.reading.columns import name_key


@dataclass(frozen=True)
class DateDefaults:
    # The zone of a time that names none. None stands for this service's own.
    zone: tzinfo | None = None
    # How to read 01/02/2024 if no other date in the file tells.
    date_order: str = ""


_YOURLS = _KUTT = DateDefaults(zone=UTC)
_BITLY = DateDefaults(date_order=DateOrder.MONTH_FIRST)
_BY_COLUMNS = (
    ({"keyword", "url", "timestamp"}, _YOURLS),
    ({"shorturl", "url", "timestamp", "ip"}, _YOURLS),
    ({"address", "target"}, _KUTT),
    ({"link", "destinationurl", "datecreated", "dynamicroutingdestinations"}, _BITLY),
    ({"link", "destinationurl", "datecreated", "engagementsmaxhistory"}, _BITLY),
)


@lru_cache(maxsize=64)
def date_defaults_for(names: Sequence[str]) -> DateDefaults:
    """`names` must be a tuple."""
    keys = set(map(name_key, names))
    return next((each for columns, each in _BY_COLUMNS if columns <= keys), DateDefaults())
