"""The one exception to “a slug is for ever”."""

from django.db import transaction
from django.db.models import F, Q, QuerySet

from shortener.core.bulk import any_of
from shortener.core.locks import Lock, hold
from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.links.changelog import announce_all
from shortener.links.models import AuditEntry, Link, locked_ids
from shortener.links.slugs import claim_for


@transaction.atomic
def release(links: QuerySet[Link], *, by: Actor, reason: str = "") -> int:
    """Remove the links that no person has clicked, freeing their slugs. Returns how many."""
    reason = audit.clean_reason(reason)
    hold(Lock.RULES)
    clicked = Q(total__clicks__gt=0) | Q(visits_left__lt=F("max_visits"))
    unclicked = Link.objects.filter(pk__in=any_of(locked_ids(links.exclude(clicked))))
    gone = list(unclicked.values_list("slug", "url", "claim"))
    if not gone:
        return 0
    AuditEntry.objects.bulk_create(
        AuditEntry(
            user=by.user,
            system=by.system,
            action="release",
            subject=f"{slug} → {url}",
            reason=reason,
            link_count=1,
        )
        for slug, url, _claim in gone
    )
    unclicked.delete()
    _pass_on({claim for _slug, _url, claim in gone if claim})
    announce_all()
    return len(gone)


def _pass_on(claims: set[str]) -> None:
    """An imported look-alike that relied on a released link's claim now holds it itself."""
    for pk, slug in Link.objects.filter(claim=None).order_by("pk").values_list("pk", "slug"):
        if (claim := claim_for(slug)) in claims:
            claims.remove(claim)
            Link.objects.filter(pk=pk).update(claim=claim)
