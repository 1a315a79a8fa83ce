"""Adding and removing a short domain without breaking a link."""

from django.db.models import QuerySet

import urlcore
from shortener.core.refusals import Refusal, invalid_field
from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.links.domains.known import host_in, host_of, main_hosts, note_change
from shortener.links.domains.models import MAIN, Domain
from shortener.links.models import Link
from shortener.links.writing import LinkWriter, writing_links

_ANY_WEB_ADDRESS = urlcore.Policy(allow_private=True)


def clean_address(text: str) -> str:
    """What a domain's short links start with. A bare host gets https."""
    url = _web_address(text, "address")
    if url.href != f"{url.origin}/":
        message = f"A short domain has no path, query or user name. Write {url.origin}."
        raise invalid_field("address", message)
    return urlcore.parse(url.href.replace(url.host, url.host.rstrip("."), 1)).origin


def clean_home(text: str, address: str) -> str:
    if not text.strip():
        return ""
    url = _web_address(text, "home_url")
    if host_in(url.href) == host_in(address) and url.path == "/":
        raise invalid_field("home_url", "The home address would redirect to itself.")
    return url.href


def add_domain(domain: Domain, *, by: Actor, move_imported: bool = False) -> int:
    """Store a domain whose addresses are clean. Returns how many links moved to it."""
    domain.host = host = host_in(domain.address)
    _require_unused(host)
    with writing_links(by, "add-domain", alone=True) as writer:
        if Domain.objects.filter(host=host).exists():
            raise Refusal("domain-exists", f"{host} is a short domain already.", field="address")
        imported = _imported_from(host)
        if not move_imported and (count := imported.count()):
            raise _serves_imported_links(host, count)
        domain.save()
        # The links keep their claims, so that no one can choose their slugs on the main domain.
        moved = len(writer.update(imported, domain=host))
        _record(writer, host, f"Moved {moved:,} imported links to it." if moved else "")
    return moved


def remove_domain(domain: Domain, *, by: Actor) -> None:
    with writing_links(by, "remove-domain", alone=True) as writer:
        if refusal := why_it_must_stay(domain):
            raise refusal
        _record(writer, domain.host)
        domain.delete()


def why_it_must_stay(domain: Domain) -> Refusal | None:
    # The first condition lets both databases use the partial index.
    if not (count := Link.objects.exclude(domain=MAIN).filter(domain=domain.host).count()):
        return None
    message = (
        f"{domain.host} cannot be removed, because it has links ({count:,}, deleted ones "
        "included). Their addresses would then lead to the main domain's links."
    )
    return Refusal("domain-in-use", message, status=409)


def require_distinct_hosts() -> None:
    """The settings may have changed since a domain was added."""
    if clash := Domain.objects.filter(host__in=main_hosts()).first():
        message = (
            f"{clash.host} is a short domain with links of its own, so it cannot be in "
            "PLAINLINK_URL or PLAINLINK_ALIASES. Change the setting, or run `domain remove`."
        )
        raise Refusal("domain-in-use", message)


def _web_address(text: str, field: str) -> urlcore.Url:
    try:
        return urlcore.normalize(text, _ANY_WEB_ADDRESS)
    except urlcore.InvalidUrl as error:
        raise invalid_field(field, error.message) from error


def _require_unused(host: str) -> None:
    if host == host_of(MAIN):
        raise Refusal("domain-exists", f"{host} is the main domain.", field="address")
    if host in main_hosts():
        message = (
            f"{host} is in PLAINLINK_ALIASES, so it serves all links of the main domain. As a "
            "domain of its own it would serve none of them. If no one uses them there, remove "
            "the alias on every node first."
        )
        raise Refusal("domain-in-use", message, field="address")


def _imported_from(host: str) -> QuerySet[Link]:
    """The links that an import has put on the main domain, although its file named this host."""
    imported = Link.objects.filter(imported__domain__gt="")
    sources = imported.values_list("imported__domain", flat=True).distinct()
    spellings = [each for each in sources if host_in(each) == host]
    return Link.objects.filter(domain=MAIN, imported__domain__in=spellings)


def _serves_imported_links(host: str, count: int) -> Refusal:
    message = (
        f"An import put links of {host} on the main domain ({count:,}), and they would stop "
        f"working at {host}. Add it with --move-imported, or tick “Move imported links” in the "
        f"admin. They then work at {host}, and no longer at {host_of(MAIN)}."
    )
    return Refusal("domain-in-use", message, field="move_imported")


def _record(writer: LinkWriter, host: str, reason: str = "") -> None:
    audit.record(writer.by, writer.action, subject=host, reason=reason)
    writer.announce_everything()
    note_change()
