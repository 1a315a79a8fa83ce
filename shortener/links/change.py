"""Changing and retiring a link. The caller has checked that the link is the actor's to change."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from datetime import datetime
from typing import TypedDict, Unpack

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from shortener.core.locks import Lock, hold
from shortener.core.refusals import Refusal
from shortener.identity.actors import AUTOMATIC, Actor
from shortener.links import audit, options
from shortener.links.chains import chain_through, judge, stop_rows, stored_chains
from shortener.links.changelog import announce
from shortener.links.create import require_creator
from shortener.links.destinations import (
    clean_destination,
    dangers_in,
    destination_refusals,
    other_site,
    point_at,
    site_name,
)
from shortener.links.models import Link, ReviewReason, Stop, Tag, Trace
from shortener.screening.models import Verdict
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
        before = copy(link)
        yield
        if link.url != before.url:
            _start_new_chain(link, before)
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
        before = _editable(link)
        _change_options(link, changes)
        if "url" in changes and changes["url"] != link.url:
            _change_destination(link, changes["url"], by)
        if _editable(link) != before:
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

    chain = chain_through([link.url, *addresses])
    verdict, final_site = link.rule_verdict, link.final_site
    _store_chain(link, chain)
    if ends := chain_through([link.url, *addresses][-1:]):
        link.final_site = other_site(link, ends[-1])
    if (link.rule_verdict, link.final_site) != (verdict, final_site):
        link.revised_at = timezone.now()
    if link.rule_verdict != verdict:
        if link.rule_verdict == Verdict.REVIEW:
            link.approved_at = None
        reason = f"After a trace, rules and feeds say: {link.rule_verdict or 'nothing'}."
        audit.record(AUTOMATIC, "apply-rules", link=link, reason=reason)


def _start_new_chain(link: Link, before: Link) -> None:
    if link.rule_verdict == Verdict.BLOCK and not link.stops.filter(former=True).exists():
        Stop.objects.bulk_create(stop_rows(link, stored_chains([link.pk])[link.pk], former=True))
    chain = chain_through([link.url])
    sites_before = {site_name(url) for url in chain_through([before.url])}
    stays = any(site_name(url) in sites_before for url in chain)
    traced = _keep_traced(link, before) if stays else []
    # The trace explains a warning, and stops a later one that breaks off from clearing it.
    if not (stays and _is_suspect(before)):
        Trace.objects.filter(link=link).delete()
    _store_chain(link, list(dict.fromkeys(chain + traced)))


def _keep_traced(link: Link, before: Link) -> list[Url]:
    """Carry over what traces found, and return their stops: the site may still redirect there."""
    trace = Trace.objects.filter(link=link).first()
    hops = trace.known_addresses[1:] if trace else []
    stops = chain_through(link.stops.filter(former=False).values_list("url", flat=True))
    wrapped = chain_through([before.url])
    traced = [url for url in stops if url not in wrapped] + chain_through(hops)
    dangers = set(before.dangers.split()) - set(dangers_in([before.url]).split())
    link.dangers = " ".join(sorted(dangers.union(dangers_in([link.url, *hops]).split())))
    link.site_changed_at = before.site_changed_at
    if traced and before.final_site != link.site:
        link.final_site = link.final_site or before.final_site
    return traced


def _is_suspect(link: Link) -> bool:
    return bool(link.dangers or link.rule_verdict or link.warned_at or link.site_changed_at)


def _store_chain(link: Link, chain: list[Url]) -> None:
    link.stops.filter(former=False).delete()
    former = chain_through(link.stops.values_list("url", flat=True))
    Stop.objects.bulk_create(stop_rows(link, chain[1:]))
    judge([link], [chain + former])


def _editable(link: Link) -> list[object]:
    tags = set(Tag.objects.filter(link=link).values_list("name", flat=True))
    return [tags if name == "tags" else getattr(link, name) for name in Changes.__annotations__]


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
        _change_limit(link, options.clean_max_visits(changes["max_visits"]))
    link.preview_first = changes.get("preview_first", link.preview_first)
    if changes.get("may_trace", link.may_trace) != link.may_trace:
        if link.may_trace and _is_suspect(link):
            message = _("This link has been flagged, so we must keep checking its redirects.")
            raise Refusal("invalid-may-trace", message, field="may_trace")
        link.may_trace = changes["may_trace"]
        link.trace_due_at = timezone.now() if link.may_trace else None


def _change_limit(link: Link, limit: int | None) -> None:
    spent = (link.max_visits or 0) - (link.visits_left or 0)
    if limit is not None and limit < spent:
        message = _("The limit cannot be lower than the visits already used: %(spent)d.")
        raise Refusal("invalid-max-visits", message % {"spent": spent}, field="max_visits")
    link.max_visits = limit
    link.visits_left = None if limit is None else limit - spent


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
