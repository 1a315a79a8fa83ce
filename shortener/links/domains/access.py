"""Who may make links on which domain."""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.links.domains.models import MAIN, Creators, Domain


def usable_domains(by: Actor) -> QuerySet[Domain]:
    """Those beside the main domain, which is open to everyone who may make links at all."""
    if by.system or (by.user and by.user.is_superuser):
        return Domain.objects.all()
    if by.user is None:
        return Domain.objects.filter(creators=Creators.ANYONE)
    return Domain.objects.filter(~Q(creators=Creators.GROUPS) | Q(groups__user=by.user)).distinct()


def forbidden_domains(domains: set[str], by: Actor) -> dict[str, Refusal]:
    """Why the actor may not use some of these domains. It takes at most one query."""
    if not (others := domains - {MAIN}):
        return {}
    usable = usable_domains(by).filter(host__in=others).values_list("host", flat=True)
    if by.user:
        message = _(
            "Only certain groups can make links on %(domain)s, and you are in none of them."
        )
    else:
        message = _("Only members can make links on %(domain)s.")
    return {
        host: Refusal("forbidden-domain", message % {"domain": host}, field="domain", status=403)
        for host in others.difference(usable)
    }
