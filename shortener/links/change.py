"""Changing and retiring a link. The caller has checked that the link is the actor's to change."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TypedDict, Unpack

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from shortener.accounts.actors import AUTOMATIC, Actor
from shortener.links import options
from shortener.links.changelog import announce
from shortener.links.create import require_creator
from shortener.links.destinations import (
    clean_destination,
    dangers_in,
    destination_refusals,
    other_site,
    point_at,
)
from shortener.links.models import Link, ReviewReason, Stop, Tag
from shortener.links.refusals import Refusal
from shortener.links.status import Verdict
from shortener.links.stops import judge, stops_at, stored_ways, way_through
from shortener.moderation import audit
from shortener.preview.models import Trace
from shortener.site.locks import Lock, hold
from urlcore import Url


class Changes(TypedDict, total=False):
    url: str
    title: str
    tags: Iterable[str]
    expires_at: datetime | None
    max_visits: int | None
    preview_first: bool
    may_trace: bool


@contextmanager
def changing(link: Link) -> Iterator[None]:
    """Lock and reload `link`, let the block change it, then save it and tell every worker."""
    with transaction.atomic():
        hold(Lock.RULES, shared=True)
        link.refresh_from_db(from_queryset=Link.objects.select_for_update(no_key=True))
        destination = link.url
        yield
        if link.url != destination:
            _start_new_way(link)
        link.save()
        announce(link.slug)


def change_link(link: Link, *, by: Actor, **changes: Unpack[Changes]) -> Link:
    """Apply the same checks as creation to whatever is given, or raise a `Refusal`."""
    if by.is_anonymous:
        message = _("A link made without an account cannot be changed, only deleted.")
        raise Refusal("forbidden", message, status=403)
    require_creator(by)
    with changing(link):
        if link.deleted_at:
            raise Refusal("deleted", _("This link has been deleted."), status=410)
        _change_options(link, changes)
        if "url" in changes and changes["url"] != link.url:
            _change_destination(link, changes["url"], by)
        link.edited_at = timezone.now()
    return link


def delete_link(link: Link, *, by: Actor) -> None:
    """Retire a link. Its row stays, so that its slug is never given to another."""
    with changing(link):
        if not link.deleted_at:
            link.deleted_at = timezone.now()
            link.trace_due_at = None
            audit.record(by, "delete", link=link)


def record_chain(link: Link, addresses: list[str]) -> None:
    """Judge a link anew by the addresses that a trace passed. Call inside `changing`."""
    dangers = dangers_in([link.url, *addresses])
    if not set(dangers.split()) <= set(link.dangers.split()):
        link.approved_at = None
        link.revised_at = timezone.now()
        audit.record(AUTOMATIC, "found-danger", link=link, reason=dangers)
    link.dangers = dangers

    way = way_through([link.url, *addresses])
    verdict, final_site = link.rule_verdict, link.final_site
    _store_way(link, way)
    if ends := way_through([link.url, *addresses][-1:]):
        link.final_site = other_site(link, ends[-1])
    if (link.rule_verdict, link.final_site) != (verdict, final_site):
        link.revised_at = timezone.now()
    if link.rule_verdict != verdict:
        if link.rule_verdict == Verdict.REVIEW:
            link.approved_at = None
        reason = f"After a trace, rules and feeds say: {link.rule_verdict or 'nothing'}."
        audit.record(AUTOMATIC, "apply-rules", link=link, reason=reason)


def _start_new_way(link: Link) -> None:
    if link.rule_verdict == Verdict.BLOCK and not link.stops.filter(former=True).exists():
        Stop.objects.bulk_create(stops_at(link, stored_ways([link.pk])[link.pk], former=True))
    _store_way(link, way_through([link.url]))


def _store_way(link: Link, way: list[Url]) -> None:
    link.stops.filter(former=False).delete()
    former = way_through(link.stops.values_list("url", flat=True))
    Stop.objects.bulk_create(stops_at(link, way[1:]))
    judge([link], [way + former])


def _change_options(link: Link, changes: Changes) -> None:
    if "title" in changes:
        link.title = options.clean_title(changes["title"])
    if "tags" in changes:
        names = options.clean_tags(changes["tags"])
        link.tags.all().delete()
        Tag.objects.bulk_create(Tag(link=link, name=name) for name in names)
    if changes.get("expires_at", link.expires_at) != link.expires_at:
        link.expires_at = options.clean_expiry(changes["expires_at"])
    if changes.get("max_visits", link.max_visits) != link.max_visits:
        spent = (link.max_visits or 0) - (link.visits_left or 0)
        link.max_visits = options.clean_max_visits(changes["max_visits"])
        link.visits_left = None if link.max_visits is None else max(0, link.max_visits - spent)
    link.preview_first = changes.get("preview_first", link.preview_first)
    if changes.get("may_trace", link.may_trace) != link.may_trace:
        link.may_trace = changes["may_trace"]
        link.trace_due_at = timezone.now() if link.may_trace else None


def _change_destination(link: Link, text: str, by: Actor) -> None:
    url = clean_destination(text)
    if url.href == link.url:
        return
    if refusal := destination_refusals([url])[0]:
        raise refusal
    audit.record(by, "change-destination", link=link, reason=f"{link.url} → {url.href}")
    point_at(link, url, text)
    link.destination_changed_at = timezone.now()
    if link.review_reason == ReviewReason.REPAIR:
        link.review_reason = ""
    Trace.objects.filter(link=link).delete()
