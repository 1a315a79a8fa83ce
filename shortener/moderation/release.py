"""The one exception to “a slug is for ever”."""

from django.db.models import F, Q, QuerySet

from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.links.models import AuditEntry, Link, links_by_id
from shortener.links.slugs import claim_for
from shortener.links.writing import LinkWriter, writing_links


def release(links: QuerySet[Link], *, by: Actor, reason: str = "") -> int:
    """Remove the links that no person has clicked, freeing their slugs. Returns how many."""
    reason = audit.clean_reason(reason)
    clicked = Q(total__clicks__gt=0) | Q(visits_left__lt=F("max_visits"))
    with writing_links(by, "release", alone=True) as writer:
        unclicked = links_by_id(writer.lock(links.exclude(clicked)))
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
        writer.remove(unclicked)
        _pass_on(writer, {claim for _slug, _url, claim in gone if claim})
    return len(gone)


def _pass_on(writer: LinkWriter, claims: set[str]) -> None:
    """Give each freed claim to an imported slug that looks the same, to keep look-alikes out."""
    for pk, slug in Link.objects.filter(claim=None).order_by("pk").values_list("pk", "slug"):
        if (claim := claim_for(slug)) in claims:
            claims.remove(claim)
            writer.update(Link.objects.filter(pk=pk), claim=claim)
