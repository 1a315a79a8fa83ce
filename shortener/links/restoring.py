"""Bringing back a link that its owner deleted."""

from django.utils import timezone
from django.utils.translation import gettext as _

from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.links.destinations import clean_destination
from shortener.links.judging.chain_changes import judge_again
from shortener.links.judging.chains import hold_carriers
from shortener.links.models import Link


def restore(link: Link, by: Actor) -> None:
    """For a link that is being edited. It keeps whatever blocks, holds and reports it had."""
    if not link.restorable:
        message = _("This link was deleted for ever, and cannot be restored.")
        raise Refusal("deleted", message, status=410)
    link.deleted_at, link.restorable = None, False
    link.trace_due_at = timezone.now() if link.may_trace and link.url else None
    judge_again(link)
    hold_carriers([link])
    audit.record(by, "restore", link=link)


def outdated_destination(link: Link) -> Refusal | None:
    """Why the link can come back only with another destination, if settings have changed since."""
    try:
        if link.url:
            clean_destination(link.url)
    except Refusal as refusal:
        return refusal
    return None
