"""Changing and retiring a link. The caller has checked that the link is the actor's to change."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import TypedDict, Unpack

from django.utils import timezone
from django.utils.translation import gettext as _

from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.links import audit, options
from shortener.links.chain_changes import is_suspect, move_link
from shortener.links.create import require_creator
from shortener.links.destinations import (
    clean_destination,
    destination_refusals,
)
from shortener.links.models import Link
from shortener.links.writing import LinkWriter, writing_links


class Changes(TypedDict, total=False):
    url: str
    title: str
    tags: Iterable[str]
    expires_at: datetime | None
    max_visits: int | None
    preview_first: bool
    may_trace: bool


def change_link(
    link: Link,
    *,
    by: Actor,
    check: Callable[[Link], None] | None = None,
    **changes: Unpack[Changes],
) -> Link:
    """Apply the same checks as creation to whatever is given, or raise a `Refusal`.

    `check` gets the stored link while it is locked and unchanged, and may refuse too.
    """
    if by.is_anonymous:
        message = _("A link made without an account cannot be changed, only deleted.")
        raise Refusal("forbidden", message, status=403)
    require_creator(by)
    with writing_links(by, "edit") as writer:
        writer.edit(link)
        if link.deleted_at:
            raise Refusal("deleted", _("This link has been deleted."), status=410)
        if check:
            check(link)
        _change_options(writer, link, changes)
        if "url" in changes and changes["url"] != link.url:
            _change_destination(link, changes["url"], by)
        if writer.changes_to(link):
            link.edited_at = timezone.now()
    return link


def delete_link(link: Link, *, by: Actor) -> None:
    """Retire a link. Its row stays, so that its slug is never given to another."""
    with writing_links(by, "delete") as writer:
        writer.edit(link)
        if not link.deleted_at:
            link.deleted_at = timezone.now()
            link.trace_due_at = None
            audit.record(by, "delete", link=link)


def _change_options(writer: LinkWriter, link: Link, changes: Changes) -> None:
    if "title" in changes:
        link.title = options.clean_title(changes["title"])
    if "tags" in changes:
        writer.set_tags({link: options.clean_tags(changes["tags"])})
    if changes.get("expires_at", link.expires_at) != link.expires_at:
        link.expires_at = options.clean_expiry(changes["expires_at"])
    if "expires_at" in changes:
        link.expiry_zone = options.zone_of(changes["expires_at"])
    if changes.get("max_visits", link.max_visits) != link.max_visits:
        _change_limit(link, options.clean_max_visits(changes["max_visits"]))
    link.preview_first = changes.get("preview_first", link.preview_first)
    if changes.get("may_trace", link.may_trace) != link.may_trace:
        if link.may_trace and is_suspect(link):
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
    move_link(link, url, text)
    link.destination_changed_at = timezone.now()
