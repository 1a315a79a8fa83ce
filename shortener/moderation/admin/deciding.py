"""Carrying out a decision from any page of the admin, and saying what came of it."""

from datetime import datetime

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode

from shortener.core.bulk import any_of
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.links.chains import stored_chains
from shortener.links.models import Link, links_by_id
from shortener.moderation import decisions, rules
from shortener.moderation.admin.common import (
    admin_page,
    for_moderators,
    go_back,
    links_phrase,
    return_address,
    tell,
)
from shortener.moderation.dossiers import final_target
from shortener.moderation.kinds import SUSPECT
from shortener.moderation.targets import caution, rule_for
from shortener.screening.models import Rule, RuleAction, Verdict

MAX_SITES = 10_000

_NOT_APPROVABLE = (
    "changed after the page was loaded, blocked, deleted, awaiting repair, "
    "or once protected by a password, which needs an approval of its own"
)
# What to call the outcome, and why a link may have been left as it was.
OUTCOMES = {
    "approve": ("Approved", _NOT_APPROVABLE),
    "warn": ("Put a warning on", _NOT_APPROVABLE),
    "block": ("Blocked", "removed meanwhile"),
    "unblock": ("Unblocked", "not blocked by hand"),
    "reject-appeal": ("Kept the block on", "no open appeal"),
    "trace": ("Asked for a trace of", "deleted or awaiting repair"),
}
# The decisions that can let visitors through.
FREEING = ("approve", "warn", "unblock")
_PLAIN_DECISIONS = {
    "block": decisions.block,
    "unblock": decisions.unblock,
    "reject-appeal": decisions.reject_appeal,
    "trace": decisions.force_trace,
}


def carry_out(
    request: HttpRequest,
    verb: str,
    links: QuerySet[Link],
    reason: str,
    seen_at: datetime,
    *,
    singly: bool = False,
) -> None:
    by = Actor.of(request)
    # A decision takes links out of the queue, so remember which ones were meant.
    ids = list(links.values_list("pk", flat=True))
    chosen, overtaken, suspects = links_by_id(ids), 0, 0
    newer = decisions.overtaken(seen_at)
    if verb in FREEING:
        overtaken = chosen.filter(newer).count()
        links = links.exclude(newer)
    if verb == "approve" and not singly:
        suspects = chosen.exclude(newer).filter(SUSPECT).count()
        links = links.exclude(SUSPECT)
    if verb in _PLAIN_DECISIONS:
        entry = _PLAIN_DECISIONS[verb](links, by=by, reason=reason)
    else:
        entry = decisions.approve(
            links, by=by, reason=reason, seen_at=seen_at, singly=singly, warn=verb == "warn"
        )
    done, obstacle = OUTCOMES[verb]
    count = entry.link_count if entry else 0
    text = f"{done} {links_phrase(count)}."
    if overtaken:
        text += f" Skipped {overtaken:,}: warned, blocked or reported after the page was loaded."
    if suspects:
        text += f" Skipped {suspects:,}: warned, reported or suspect. Decide those one by one."
    if (skipped := len(ids) - count - overtaken - suspects) > 0:
        text += f" Skipped {skipped:,}: {obstacle}."
    if verb == "unblock" and (still := chosen.filter(rule_verdict=Verdict.BLOCK).count()):
        text += f" A rule or feed still blocks {still:,}: remove the rule, or add one that allows."
    tell(request, text, entry, links=chosen, frees=verb in ("approve", "unblock"))


def block_sites_of(
    request: HttpRequest,
    links: QuerySet[Link],
    reason: str,
    seen_at: datetime,
    *,
    singly: bool = False,
) -> HttpResponse:
    """Show the forecast for blocking these links' sites. `block_sites` then blocks them."""
    _require_rule_rights(request)
    seen = decisions.unchanged_since(links, seen_at).only("site", "final_site")
    chosen = list(seen[: MAX_SITES + 1])
    if len(chosen) > MAX_SITES:
        raise Refusal("too-many", f"Choose at most {MAX_SITES:,} links to block their sites.")
    chains = stored_chains([link.pk for link in chosen])
    targets = {final_target(link, chains[link.pk].urls) for link in chosen} - {""}
    if not targets:
        raise Refusal(
            "no-site", "The links have changed since the page was loaded, or have no site."
        )
    proposed, odd = _rules_against(sorted(targets))
    if singly and odd:
        raise Refusal("no-site", f"No rule can name the site “{odd[0]}”. Block the link itself.")
    allowing = Rule.objects.filter(target__in=any_of([rule.target for rule in proposed]))
    allowed = set(allowing.filter(action=RuleAction.ALLOW).values_list("target", flat=True))
    spared = {rule.target for rule in proposed if caution(rule) or rule.target in allowed}
    if singly and spared:
        query = urlencode({"target": proposed[0].target, "reason": reason})
        return redirect(f"{reverse('admin:shortener_rule_add')}?{query}")
    ordinary = [rule for rule in proposed if rule.target not in spared]
    return admin_page(
        request,
        "moderation/block_sites.html",
        "Block whole sites",
        targets=[rule.target for rule in ordinary],
        spared=sorted(spared),
        odd=odd,
        forecast=rules.forecast(ordinary),
        reason=audit.clean_reason(reason),
        next=return_address(request),
    )


@for_moderators
def block_sites(request: HttpRequest) -> HttpResponse:
    _require_rule_rights(request)
    proposed = [
        rule_for(text, RuleAction.BLOCK) for text in request.POST.get("targets", "").split()
    ]
    ordinary = [rule for rule in proposed if not caution(rule)]
    return _block(request, ordinary, request.POST.get("reason", ""))


def _rules_against(sites: list[str]) -> tuple[list[Rule], list[str]]:
    """Block rules for these sites, and the sites whose names are too odd for a rule."""
    proposed, odd = [], []
    for site in sites:
        try:
            proposed.append(rule_for(site, RuleAction.BLOCK))
        except Refusal:
            odd.append(site)
    return proposed, odd


def _block(request: HttpRequest, proposed: list[Rule], reason: str) -> HttpResponse:
    entry = rules.add_rules(proposed, by=Actor.of(request), reason=reason)
    sites = proposed[0].target if len(proposed) == 1 else f"{len(proposed):,} sites"
    if entry:
        warned = len(entry.details["warnings"])
        text = f"Blocked {sites} and with that {links_phrase(entry.link_count - warned)}."
        if warned:
            text += f" Put a warning on {links_phrase(warned)} carrying an address there."
        tell(request, text, entry)
    else:
        tell(request, f"Nothing changed: rules block {sites} already.", None)
    return go_back(request)


def _require_rule_rights(request: HttpRequest) -> None:
    if not request.user.has_perm("shortener.add_rule"):
        raise PermissionDenied
