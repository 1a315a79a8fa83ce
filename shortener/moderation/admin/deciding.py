"""Carrying out a decision from any page of the admin, and saying what came of it."""

from datetime import datetime

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.http import urlencode

from shortener.core.refusals import Refusal
from shortener.database.bulk import any_of
from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.links.judging.chains import stored_chains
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
from shortener.moderation.appeal_answers import recipients
from shortener.moderation.kinds import SUSPECT
from shortener.moderation.overviews import final_target
from shortener.moderation.targets import caution, rule_for
from shortener.screening.models import Rule, RuleAction, Verdict
from shortener.tracing.browser import has_browser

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
_PLAIN_DECISIONS = {"block": decisions.block, "trace": decisions.force_trace}
_ANSWERING_DECISIONS = {"unblock": decisions.unblock, "reject-appeal": decisions.reject_appeal}


def carry_out(
    request: HttpRequest,
    verb: str,
    links: QuerySet[Link],
    reason: str,
    seen_at: datetime,
    *,
    singly: bool = False,
    answer: str = "",
) -> None:
    by = Actor.of(request)
    # A decision takes links out of the queue, so remember which ones were meant.
    ids = list(links.values_list("pk", flat=True))
    chosen, overtaken, suspects = links_by_id(ids), 0, 0
    appealed = list(chosen.exclude(appealed_at=None).values_list("pk", flat=True))
    newer = decisions.overtaken(seen_at)
    if verb in FREEING:
        overtaken = chosen.filter(newer).count()
        links = links.exclude(newer)
    if verb == "approve" and not singly:
        suspects = chosen.exclude(newer).filter(SUSPECT).count()
        links = links.exclude(SUSPECT)
    if verb in _PLAIN_DECISIONS:
        entry = _PLAIN_DECISIONS[verb](links, by=by, reason=reason)
    elif verb in _ANSWERING_DECISIONS:
        entry = _ANSWERING_DECISIONS[verb](links, by=by, reason=reason, answer=answer)
    else:
        entry = decisions.approve(
            links, by=by, reason=reason, seen_at=seen_at, singly=singly, warn=verb == "warn"
        )
    done, obstacle = OUTCOMES[verb]
    still = chosen.filter(rule_verdict=Verdict.BLOCK).count() if verb == "unblock" else 0
    if still:
        done = "Lifted the manual block on"
    count = entry.link_count if entry else 0
    text = f"{done} {links_phrase(count)}."
    if overtaken:
        text += f" Skipped {overtaken:,}: warned, blocked or reported after the page was loaded."
    if suspects:
        text += f" Skipped {suspects:,}: warned, reported or suspect. Decide those one by one."
    if (skipped := len(ids) - count - overtaken - suspects) > 0:
        text += f" Skipped {skipped:,}: {obstacle}."
    if still:
        text += f" A rule or feed still blocks {still:,}: remove the rule, or add one that allows."
    if verb == "trace" and settings.PLAINLINK_FETCH.is_off and not has_browser():
        text += " No trace will be made while the operator has fetching turned off."
    if entry and verb in _ANSWERING_DECISIONS:
        text += _who_hears(links_by_id(appealed).filter(appealed_at=None, deleted_at=None))
    tell(request, text, entry, links=chosen, frees=verb in ("approve", "unblock"))


def _who_hears(answered: QuerySet[Link]) -> str:
    """A sentence on how the answer to these links' appeals reaches their owners."""
    if count := recipients(answered).count():
        return f" The answer will be mailed to {count:,} owner{pluralize(count)}."
    has_page = Q(owner__isnull=False) | Q(group__isnull=False) | Q(manage_key__digest__isnull=False)
    if answered.filter(has_page).exists():
        return " No mail can be sent, but the answer stands on the owner's page."
    return " There is no owner to tell the answer to." if answered.exists() else ""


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
