"""Decides what each row of a batch would do. It writes nothing, so a dry run decides alike."""

from dataclasses import dataclass

from shortener.core.refusals import Refusal
from shortener.links.destinations import clean_destination, destination_refusals
from shortener.links.models import Link
from shortener.transfer.merging import changed_here, new_closures
from shortener.transfer.models import ImportedLink
from shortener.transfer.reading.records import excerpt
from shortener.transfer.reading.rows import Row
from shortener.transfer.report import Outcome
from urlcore import Url


@dataclass(slots=True)
class Entry:
    """A row that is the first of its file with its slug, or with its `row_key` if it has none."""

    row: Row
    fingerprint: str
    row_key: str = ""


@dataclass(slots=True)
class Step:
    entry: Entry
    outcome: Outcome
    link: Link | None = None
    writes: bool = False
    url: Url | None = None
    refusal: Refusal | None = None
    remark: str = ""
    # The link was edited here, so its row has been cut down to a new ban or password.
    only_closes: bool = False


def plan(entries: list[Entry], *, update: bool) -> list[Step]:
    links = Link.objects.select_related("imported")
    slugs = [entry.row.slug for entry in entries if entry.row.slug]
    by_slug = {link.slug: link for link in links.filter(slug__in=slugs)}
    keys = [entry.row_key for entry in entries if entry.row_key]
    # The first condition lets both databases use the partial index.
    keyed = links.filter(imported__row_key__gt="", imported__row_key__in=keys)
    by_key = {link.imported.row_key: link for link in keyed}

    steps = []
    for entry in entries:
        link = by_slug.get(entry.row.slug) or by_key.get(entry.row_key)
        if link is None:
            steps.append(Step(entry, Outcome.ADDED, writes=True))
        else:
            steps.append(_meet(entry, link, update))
    _check([step for step in steps if step.writes and not step.only_closes])
    for step in steps:
        if step.refusal:
            step.outcome = Outcome.REFUSED
            step.writes = step.writes and _keeps_something(step, update)
    return steps


def _meet(entry: Entry, link: Link, update: bool) -> Step:
    """What a row means for a link that is already here."""
    row, known = entry.row, Step(entry, Outcome.KNOWN, link)
    earlier: ImportedLink | None = getattr(link, "imported", None)
    created_at = row.fields.get("created_at")
    is_its_own_export = created_at == link.created_at and row.address == link.url
    if earlier is None:
        if not is_its_own_export:
            known.refusal = Refusal("slug-taken", "A link made here has this slug.")
        return known
    has_other_date = created_at not in (None, link.created_at)
    # A file that names no domain may be from the same source. The date tells.
    is_other_link = has_other_date or (row.domain and earlier.domain)
    if row.domain != earlier.domain and is_other_link and not is_its_own_export:
        known.refusal = on_two_domains(row, earlier.domain, "an earlier import")
        return known

    is_unchanged = entry.fingerprint == earlier.fingerprint
    if changed_here(link, earlier):
        if update and not link.deleted_at and (closures := new_closures(earlier, row.fields)):
            closing = Entry(Row(row.place, row.slug, row.domain, row.address, closures), "")
            remark = "closed-at-source"
            return Step(closing, Outcome.UPDATED, link, True, remark=remark, only_closes=True)
        known.remark = "" if is_unchanged else "edited-here"
    elif (not link.url and not row.awaited_repair) or (update and not is_unchanged):
        return Step(entry, Outcome.UPDATED, link, writes=True)
    elif is_unchanged:
        pass
    elif has_other_date and row.address not in (link.url, link.typed):
        message = (
            "An earlier import has it with another date and destination. --update replaces it."
        )
        known.refusal = Refusal("slug-taken", message)
    else:
        known.remark = "changed"
    return known


def on_two_domains(row: Row, other_domain: str, where: str) -> Refusal:
    this, other = (excerpt(each) or "the default domain" for each in (row.domain, other_domain))
    return Refusal("two-domains", f"This one is on {this}; the one on {other} ({where}) counts.")


def _check(steps: list[Step]) -> None:
    """The same checks as for any new link."""
    passed: list[tuple[Step, Url]] = []
    for step in steps:
        row = step.entry.row
        step.refusal = row.refusal
        if row.refusal or row.awaited_repair:
            continue
        try:
            passed.append((step, clean_destination(row.address)))
        except Refusal as refusal:
            step.refusal = refusal.with_traceback(None)
    verdicts = destination_refusals([url for _step, url in passed])
    for (step, url), verdict in zip(passed, verdicts, strict=True):
        step.url, step.refusal = (None, verdict) if verdict else (url, None)


def _keeps_something(step: Step, update: bool) -> bool:
    """A refused row still reserves its slug, and still passes on a ban or a count."""
    if step.link is None:
        return bool(step.entry.row.slug)
    return update
