"""The sites that a moderator is offered to block after checking a link."""

from django import template
from django.http import HttpRequest

from shortener.identity.actors import Actor
from shortener.links.domains.known import known_domains
from shortener.moderation.targets import site_target
from shortener.preview.assessment import Assessment
from shortener.screening.rulebook import with_wrapped

register = template.Library()


@register.simple_tag
def sites_to_block(request: HttpRequest, assessment: Assessment) -> list[str]:
    """Where the link ends, and the site that redirects there. Never a wrapper or our own site."""
    by = Actor.of(request)
    may_block = by.user and by.user.counts_as_staff and by.user.has_perm("shortener.add_rule")
    if not (may_block and by.is_moderator and assessment.start and assessment.end):
        return []
    urls = [assessment.end, with_wrapped(assessment.start)[-1]]
    foreign = [url for url in urls if url.host and known_domains().locate(url) is None]
    return list(dict.fromkeys(map(site_target, foreign)))
