"""Removing links for good, which is the one exception to “a slug is for ever”."""

from django.db.models import F, Q, QuerySet

from shortener.links.models import Link
from shortener.links.naming.slugs import claim_for
from shortener.links.writing import LinkWriter

# A person has followed the link. The total includes the clicks that an import brought.
CLICKED = Q(total__clicks__gt=0) | Q(visits_left__lt=F("max_visits"))


def remove_links(writer: LinkWriter, links: QuerySet[Link]) -> None:
    """Each freed claim goes to an imported slug that looks the same, to keep look-alikes out."""
    claims = set(links.exclude(claim=None).values_list("claim", flat=True))
    writer.remove(links)
    unclaimed = Link.objects.filter(claim=None).order_by("pk")
    for pk, slug, domain in unclaimed.values_list("pk", "slug", "domain"):
        if (claim := claim_for(slug, domain)) in claims:
            claims.remove(claim)
            writer.update(Link.objects.filter(pk=pk), claim=claim)
