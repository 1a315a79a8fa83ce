"""Where a link may lead, and what is stored about it."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import lru_cache

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

import urlcore
from shortener.core.addresses import own_path
from shortener.core.refusals import Refusal
from shortener.core.text import storable
from shortener.links.models import Link
from shortener.screening.address_keys import host_key
from shortener.screening.rulebook import Hit, first_blocks, with_wrapped
from urlcore import Finding, Url


def policy() -> urlcore.Policy:
    return urlcore.Policy(
        settings.PLAINLINK_SCHEMES,
        allow_private=settings.PLAINLINK_INTRANET,
        protected_sites=settings.PLAINLINK_PROTECTED_SITES,
    )


def clean_destination(text: str) -> Url:
    """The checks that need no database."""
    try:
        url = urlcore.normalize(text, policy())
    except urlcore.InvalidUrl as error:
        raise Refusal(error.code, error.message, field="url") from error
    chain = with_wrapped(url)
    if len(chain) > 1 and urlcore.unwrap(chain[-1]):
        message = _("This address is wrapped too many times. Enter the page it should end at.")
        raise Refusal("malformed", message, field="url")
    if any(own_path(inner) is not None for inner in chain):
        message = _("This address leads back to this service. Enter the page it should end at.")
        raise Refusal("own-host", message, field="url")
    return url


def destination_refusals(urls: Sequence[Url]) -> list[Refusal | None]:
    """What rules and feeds have against each address, in two queries for them all."""
    return [_blocked_by(hit) if hit else None for hit in first_blocks(urls)]


def point_at(link: Link, url: Url, typed: str = "") -> None:
    """Set the destination and all that follows from it, without saving."""
    link.url = url.href
    link.url_hash = address_hash(url.href)
    link.site = site_name(url)
    link.reversed_host = host_key(url)
    chain = with_wrapped(url)
    link.final_site = other_site(link, chain[-1])
    link.typed = "" if typed in ("", url.href) else storable(typed)
    # Unless the address wraps another, its dangers depend on its host alone. Caching them by
    # host speeds up imports, which name the same hosts again and again.
    is_plain = len(chain) == 1 and url.href.startswith(f"{url.origin}/")
    link.dangers = _dangers_at(url.origin, policy()) if is_plain else dangers_in([url.href])
    link.approved_at = link.site_changed_at = None
    link.revised_at = timezone.now()
    link.trace_due_at = timezone.now() if link.may_trace else None


def address_hash(href: str) -> str:
    return hashlib.blake2b(href.encode(), digest_size=16).hexdigest()


def site_name(url: Url) -> str:
    # A wrapper or a redirect can name a host that is longer than DNS allows.
    return (url.site or url.host.rstrip("."))[-255:]


def other_site(link: Link, end: Url) -> str:
    """The value of `Link.final_site` for a link whose chain ends here."""
    return site if (site := site_name(end)) != link.site else ""


def findings_for(href: str) -> list[Finding]:
    return list(urlcore.analyze(href, policy=policy()).findings)


def link_findings(link: Link) -> list[Finding]:
    """The destination's findings, and whether its creator disguised the host."""
    if not link.url:
        return []
    as_typed = findings_for(link.typed) if link.typed else []
    disguises = [each for each in as_typed if each.code == "obfuscated-host"]
    found = {each.code: each for each in findings_for(link.url) + disguises}
    return sorted(found.values(), key=lambda each: -each.level.severity)


def dangers_in(addresses: Iterable[str]) -> str:
    """The value of `Link.dangers` for a link that passes through these addresses."""
    dangers = set()
    for address in addresses:
        analysis = urlcore.analyze(address, policy=policy())
        host = (analysis.url and analysis.url.host) or ""
        dangers |= {f"{each.code}:{host}" for each in analysis.findings if each.level == "danger"}
    return " ".join(sorted(dangers))


@lru_cache(maxsize=16_384)
def _dangers_at(origin: str, _policy: urlcore.Policy) -> str:
    """The policy is an argument only so that the cache tells policies apart."""
    return dangers_in([f"{origin}/"])


def _blocked_by(hit: Hit) -> Refusal:
    if hit.is_allow_only:
        message = _("This service only shortens links to sites that its moderators have allowed.")
    elif hit.feed:
        message = _("This address is on a list of harmful pages, so it cannot be shortened.")
    else:
        message = _("The moderators of this service have blocked links to this address.")
    return Refusal("blocked-destination", message, field="url")
