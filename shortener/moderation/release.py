"""A moderator's release of slugs that no one has used."""

from django.db.models import QuerySet

from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.links.models import AuditEntry, Link, links_by_id
from shortener.links.naming.names import LinkName
from shortener.links.removing import CLICKED, remove_links
from shortener.links.writing import writing_links


def release(links: QuerySet[Link], *, by: Actor, reason: str = "") -> int:
    """Remove the links that no person has clicked, freeing their slugs. Returns how many."""
    reason = audit.clean_reason(reason)
    with writing_links(by, "release", alone=True) as writer:
        unclicked = links_by_id(writer.lock(links.exclude(CLICKED)))
        gone = list(unclicked.values_list("slug", "domain", "url"))
        if not gone:
            return 0
        AuditEntry.objects.bulk_create(
            AuditEntry(
                user=by.user,
                system=by.system,
                action="release",
                subject=f"{LinkName(slug, domain)} → {url}",
                reason=reason,
                link_count=1,
            )
            for slug, domain, url in gone
        )
        remove_links(writer, unclicked)
    return len(gone)
