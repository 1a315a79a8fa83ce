"""A token allows only its scope, and may be limited to the links of one group or one domain."""

from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.identity.models import ApiToken, Scope, User
from shortener.links.domains.known import host_of
from shortener.links.models import Link


def reaches(by: Actor, link: Link) -> bool:
    return all(getattr(link, field) == value for field, value in _limits(by).items())


def within_reach(by: Actor, links: QuerySet[Link]) -> QuerySet[Link]:
    return links.filter(**_limits(by))


def require_scope(token: ApiToken, needed: Scope) -> None:
    if not Scope(token.scope).includes(needed):
        message = _("This call needs the scope “%(needed)s”, and this token has “%(scope)s”.")
        names = {"needed": needed.value, "scope": token.scope}
        raise Refusal("insufficient-scope", message % names, status=403)


def require_reach(by: Actor, links: QuerySet[Link]) -> None:
    if (limits := _limits(by)) and (beyond := links.exclude(**limits).first()):
        require_domain(by, beyond.domain)
        require_holder(by, beyond.group)


def require_domain(by: Actor, domain: str) -> None:
    if (only := _limits(by).get("domain", domain)) != domain:
        message = _("This token is only for links on %(domain)s. Name that as “domain”.")
        raise _limited(message % {"domain": host_of(str(only))}, "domain")


def require_holder(by: Actor, holder: User | Group | None) -> None:
    """Refuse to make or leave a link with anyone but the token's group."""
    if by.token and by.token.group_id and holder != by.token.group:
        message = _("This token is only for links of the group “%(group)s”.")
        raise _limited(message % {"group": by.token.group}, "group")


def _limits(by: Actor) -> dict[str, object]:
    limits = {"group_id": by.token.group_id, "domain": by.token.domain} if by.token else {}
    return {field: value for field, value in limits.items() if value is not None}


def _limited(message: str, field: str) -> Refusal:
    return Refusal("token-limited", message, field=field, status=403)
