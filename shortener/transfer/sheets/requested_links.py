"""The link that a row asks for. Owners, counts and approvals in a sheet are never read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import Group
from django.utils.translation import gettext as _

from shortener.core.refusals import Refusal
from shortener.links.destinations import clean_destination
from shortener.links.naming.names import LinkName
from shortener.links.option_checks import clean_title
from shortener.links.options import OPTIONS
from shortener.transfer.reading import values
from shortener.transfer.reading.columns import NAMING
from shortener.transfer.reading.dates import read_date
from shortener.transfer.reading.names import source_name
from shortener.transfer.reading.records import excerpt
from shortener.transfer.reading.rows import digest
from shortener.transfer.sheets.campaigns import with_parameters
from shortener.transfer.sheets.sheet import Row

_OPTIONS = [option for option in OPTIONS if option.in_sheets]
APPLIED = NAMING | {"url", "group", *(option.name for option in _OPTIONS)}
# A link is no more open for the lack of these. Any other column that the importer knows may
# restrict a link, so a row that fills one is refused.
_HARMLESS = frozenset(
    {"owner", "clicks", "bot_clicks", "daily_clicks", "referrers", "other_short_urls", "typed"}
    | {"created_at", "edited_at", "destination_changed_at", "site_changed_at", "approved_at"}
    | {"made_anonymously", "dangers", "block_reason", "restorable", "second_link"}
)
_CLOSED_STATUSES = frozenset(
    {"deleted", "blocked", "banned", "disabled", "inactive", "warned", "pending", "expired"}
)


@dataclass(frozen=True)
class Defaults:
    """What the upload form says for all rows."""

    domain: str
    group: str
    tags: list[str]


@dataclass(slots=True)
class RequestedLink:
    # As the row has it, with its campaign parameters.
    text: str
    href: str
    name: LinkName
    title: str
    tags: list[str]
    group: Group | None
    # The further arguments of `draft_link` that the row fills. `Link` has the same names.
    settings: dict[str, Any]

    def key(self, member_id: int) -> str:
        """What a row without a short name is recognised by when it comes again."""
        holder = ("group", self.group.pk) if self.group else ("member", member_id)
        return digest(holder, self.name.domain, self.href, self.title)


def requested_link(
    row: Row,
    defaults: Defaults,
    date_order: str,
    teams: Mapping[str, Group],
    domain_named: Callable[[str], str],
) -> RequestedLink:
    """Raises a `Refusal`."""
    if row.damage:
        raise Refusal("damaged-row", row.damage)
    cells = {meaning: text for meaning, text in row.cells.items() if text not in values.ABSENT}
    unapplied = sorted(cells.keys() - APPLIED - _HARMLESS)
    restricting = (row.column(meaning) for meaning in unapplied if _restricts(meaning, cells))
    if column := next(restricting, excerpt(row.unread_restriction)):
        message = _(
            "An upload cannot apply the column “%(column)s”, and the link would be open without "
            "it. Choose what the column holds, or “Ignore”, or make this link with the form."
        )
        raise Refusal("unapplied-restriction", message % {"column": column})
    text = cells.get("url", "")
    href = clean_destination(text).href
    if row.parameters:
        text = href = with_parameters(href, row.parameters)
    slug, domain, passed_over = source_name(row.cells)
    if passed_over:
        message = _("The row names two links, “%(one)s” and “%(other)s”. Empty one of the cells.")
        raise Refusal("two-slugs", message % {"one": excerpt(slug), "other": excerpt(passed_over)})
    group = cells.get("group", defaults.group)
    if group and group not in teams:
        raise Refusal("unknown-group", _("You are not in a group of this name."))
    return RequestedLink(
        text,
        href,
        LinkName(slug, domain_named(domain or defaults.domain)),
        clean_title(cells.get("title", "")),
        values.read_list(cells.get("tags", "")),
        teams.get(group),
        _settings(row, cells, date_order),
    )


def _restricts(meaning: str, cells: Mapping[str, str]) -> bool:
    text = cells[meaning]
    if meaning == "status" and text.lower() == "scheduled":
        return "starts_at" not in cells
    if meaning == "status":
        return text.lower() in _CLOSED_STATUSES
    if meaning in ("active", "enabled"):
        return not (values.is_flag(text) and values.read_flag(text))
    if meaning == "visits_left":
        return text != cells.get("max_visits")
    return values.is_set(text)


def _settings(row: Row, cells: Mapping[str, str], date_order: str) -> dict[str, Any]:
    readers: dict[str, tuple[Callable[[str], Any], str]] = {
        "starts_at": (lambda text: read_date(text, date_order), "2030-12-31 18:00"),
        "expires_at": (
            lambda text: read_date(text, date_order, is_expiry=True),
            "2030-12-31 18:00",
        ),
        "max_visits": (values.read_count, "1500"),
    }
    for option in _OPTIONS:
        if option.kind == "flag":
            readers[option.name] = (values.read_flag, _("no") if option.default else _("yes"))
        elif option.kind == "text" and option.name != "title":
            readers[option.name] = (values.printable, "")
    settings = {}
    for meaning, (read, example) in readers.items():
        try:
            if meaning in cells and (value := read(cells[meaning])) is not None:
                settings[meaning] = value
        except ValueError:
            message = _(
                "We cannot read “%(value)s” in the column “%(column)s”. Write it like this: "
                "%(example)s"
            )
            said = {"value": excerpt(cells[meaning]), "column": row.column(meaning)}
            raise Refusal("unreadable-value", message % (said | {"example": example})) from None
    return settings
