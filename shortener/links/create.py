"""Making new links. The form, both APIs, the admin, the commands and the import all use this."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from django.contrib.auth.models import Group
from django.db import IntegrityError
from django.utils.translation import gettext as _

from shortener.core.bulk import any_of, insert_all
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.links import pacing, slugs, waves
from shortener.links.chains import screen_links, stop_rows
from shortener.links.destinations import destination_refusals
from shortener.links.drafts import Draft, draft_link
from shortener.links.drafts import require_creator as require_creator
from shortener.links.models import Link
from shortener.links.writing import LinkWriter, writing_links
from shortener.screening import ratelimits
from shortener.screening.models import Verdict
from urlcore import Url

# For each draft, why it was refused, or the draft that was stored for it: itself unless reused.
Outcomes = dict[Draft, Draft | Refusal]


def create_link(
    text: str,
    *,
    by: Actor,
    slug: str = "",
    title: str = "",
    tags: Iterable[str] = (),
    expires_at: datetime | None = None,
    max_visits: int | None = None,
    preview_first: bool = False,
    may_trace: bool = True,
    remove_tracking: bool = False,
    group: Group | None = None,
) -> Link:
    """Check everything and store a new link, or raise a `Refusal`."""
    draft = draft_link(
        text,
        by=by,
        slug=slug,
        title=title,
        tags=tags,
        expires_at=expires_at,
        max_visits=max_visits,
        preview_first=preview_first,
        may_trace=may_trace,
        remove_tracking=remove_tracking,
        group=group,
    )
    return create_one(draft, by=by)


def create_one(draft: Draft, *, by: Actor) -> Link:
    ratelimits.spend(ratelimits.CREATE, by)
    if by.is_anonymous:
        waves.admit(draft.link)
    if isinstance(outcome := _store([draft], by)[draft], Refusal):
        raise outcome
    return draft.link


def create_batch(drafts: Sequence[Draft], *, by: Actor) -> Outcomes:
    """Store a member's drafts in one transaction. Only the quota refuses them all."""
    if not drafts:
        return {}
    ratelimits.spend(ratelimits.CREATE_IN_BULK, by, uses=len(drafts))
    pacing.pace_traces([draft.link for draft in drafts], by)
    return _store(drafts, by)


def name_link(link: Link, slug: str) -> None:
    link.slug = slug
    link.folded_slug = slugs.fold(slug)
    link.claim = slugs.claim_for(slug)


def store_links(writer: LinkWriter, links: Sequence[Link]) -> None:
    """Insert links that `name_link` and `point_at` have prepared.

    One that a rule or feed blocks is stored as blocked.
    """
    _insert(writer, list(zip(links, screen_links(links), strict=True)))


def _insert(writer: LinkWriter, chains: Sequence[tuple[Link, list[Url]]]) -> None:
    writer.insert([link for link, _chain in chains])
    insert_all([stop for link, chain in chains for stop in stop_rows(link, chain[1:])])


def _store(drafts: Sequence[Draft], by: Actor) -> Outcomes:
    """Try again if someone else takes a slug first, or a random one turns out to be taken."""
    for _attempt in range(3):
        with suppress(IntegrityError):
            return _try_to_store(drafts, by, alone=False)
    # No one can take a slug from us while all other writers wait.
    return _try_to_store(drafts, by, alone=True)


def _try_to_store(drafts: Sequence[Draft], by: Actor, *, alone: bool) -> Outcomes:
    for draft in drafts:
        name_link(draft.link, draft.chosen_slug or slugs.random_slug())
    with writing_links(by, "create", alone=alone) as writer:
        chains = dict(zip(drafts, screen_links([draft.link for draft in drafts]), strict=True))
        outcomes = _decide(drafts)
        new = [draft for draft in drafts if outcomes[draft] is draft]
        # Two batches that want the same slugs could deadlock if they took them in different orders.
        new.sort(key=lambda draft: draft.link.claim or "")
        _insert(writer, [(draft.link, chains[draft]) for draft in new])
        writer.set_tags({draft.link: draft.tags for draft in new})
    return outcomes


def _decide(drafts: Sequence[Draft]) -> Outcomes:
    """What would become of these screened drafts if they were sent one after another."""
    blocks = _blocks([draft for draft in drafts if draft.link.rule_verdict == Verdict.BLOCK])
    used_slugs, used_claims = _in_use([draft.link for draft in drafts if draft.chosen_slug])
    newest: dict[str, Draft] = {}
    outcomes: Outcomes = {}
    for draft in drafts:
        link = draft.link
        if draft.reuse and link.url in newest:
            outcomes[draft] = newest[link.url]
        elif draft.chosen_slug and (link.slug in used_slugs or link.claim in used_claims):
            outcomes[draft] = _slug_taken(link.slug, exactly=link.slug in used_slugs)
        elif refusal := blocks.get(draft):
            outcomes[draft] = refusal
        else:
            outcomes[draft] = newest[link.url] = draft
            used_slugs.add(link.slug)
            used_claims.add(link.claim)
    return outcomes


def _blocks(drafts: Sequence[Draft]) -> dict[Draft, Refusal | None]:
    if not drafts:
        return {}
    return dict(zip(drafts, destination_refusals([draft.url for draft in drafts]), strict=True))


def _in_use(links: Sequence[Link]) -> tuple[set[str], set[str | None]]:
    """The slugs and claims of the stored links that stand in the way of these."""
    if not links:
        return set(), set()
    stored = Link.objects.values_list("slug", "claim")
    same = stored.filter(slug__in=any_of([link.slug for link in links]))
    alike = stored.filter(claim__in=any_of([link.claim or "" for link in links]))
    found = list(same.union(alike))
    return {slug for slug, _claim in found}, {claim for _slug, claim in found}


def _slug_taken(slug: str, *, exactly: bool) -> Refusal:
    if exactly:
        message = _("The short name “%(slug)s” is taken. Choose another.")
    else:
        message = _(
            "The short name “%(slug)s” differs from an existing one only in case or look. "
            "Choose another."
        )
    return Refusal("slug-taken", message % {"slug": slug}, field="slug", status=409)
