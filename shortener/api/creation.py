"""The calls that make links: one, or a batch."""

from collections.abc import Sequence
from contextlib import suppress

from django.contrib.auth.models import Group
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Router, Status
from pydantic import ValidationError

from shortener.api.auth import NEEDS_TOKEN, caller, token_required
from shortener.api.bodies import invalid_value
from shortener.api.link_documents import Document, new_link_view, owner_view, with_details
from shortener.api.link_schemas import BatchOut, NewBatch, NewLink
from shortener.core.concurrency import Semaphore
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.identity.members import teams_of
from shortener.links.access.manage_links import issue_manage_url
from shortener.links.access.ownership import links_of
from shortener.links.access.token_limits import within_reach
from shortener.links.create import create_batch, create_one
from shortener.links.drafts import Draft, draft_link, read_destination, require_creator
from shortener.links.judging.chains import chain_through
from shortener.links.models import Link
from shortener.links.options import members_options_in
from shortener.links.reusing import newest_leading_to
from shortener.screening.rulebook import one_rulebook
from shortener.web.errors import problem

# What an entry has come to: a new link, an existing one that is reused, or neither.
Result = Draft | Link | Refusal

# A batch keeps a core busy for about a second. Threads that share it only slow each other down.
_batches = Semaphore(at_once=1)

router = Router(tags=["links"], exclude_unset=True)


def create(request: HttpRequest, body: NewLink) -> Status[Document]:
    """Shorten an address. An anonymous caller gets `manage_url`, this once."""
    by = caller(request)
    if by.user is None and members_options_in(dict(body)):
        raise token_required()
    [result] = _prepare([body], by)
    if isinstance(result, Refusal):
        raise result
    if isinstance(result, Link):
        return Status(200, owner_view(result))
    manage_url = issue_manage_url(create_one(result, by=by))
    return Status(201, new_link_view(result) | ({"manage_url": manage_url} if manage_url else {}))


@router.post("/batch", response=BatchOut, openapi_extra=NEEDS_TOKEN)
def create_in_bulk(request: HttpRequest, body: NewBatch) -> Document:
    """Shorten up to 1,000 addresses. An entry that is refused does not stop the others."""
    by = caller(request)
    if by.user is None:
        raise token_required()
    require_creator(by)
    with _batches.hold():
        return _shorten_all(body.links, by)


def _shorten_all(entries: Sequence[object], by: Actor) -> Document:
    results = _prepare([_validated(entry) for entry in entries], by)
    outcomes = create_batch([each for each in results if isinstance(each, Draft)], by=by)
    results = [outcomes[each] if isinstance(each, Draft) else each for each in results]
    reused = [each for each in results if isinstance(each, Link)]
    urls = chain_through(address for link in reused for address in [link.url, *link.known_hops])
    with one_rulebook([*urls, *(draft.url for draft in outcomes if draft.url)]):
        return {"results": [_document(each) for each in results]}


def _validated(entry: object) -> NewLink | Refusal:
    try:
        return NewLink.model_validate(entry)
    except ValidationError as error:
        first = error.errors()[0]
        return invalid_value(first["loc"], first)
    except Refusal as refusal:
        return refusal


def _prepare(entries: Sequence[NewLink | Refusal], by: Actor) -> list[Result]:
    """Check the entries and store nothing. The number of queries does not grow with theirs."""
    valid = [entry for entry in entries if isinstance(entry, NewLink)]
    teams: dict[str, Group] = {}
    # The member may have left the token's group, so it is looked up like one that is named.
    usual_group = by.token.group.name if by.token and by.token.group else None
    if by.user and (usual_group or any(entry.group is not None for entry in valid)):
        teams = {team.name: team for team in teams_of(by.user)}
    wanted = [_reusable_address(entry, by) for entry in entries]
    existing: dict[tuple[str, str], Link] = {}
    if by.user and any(wanted):
        existing = newest_leading_to(with_details(within_reach(by, links_of(by.user))), set(wanted))

    def prepare(entry: NewLink, address: str) -> Result:
        group = usual_group if entry.group is None else entry.group
        if group is not None and group not in teams:
            return Refusal(
                "unknown-group", _("You are not in a group of this name."), field="group"
            )
        options = entry.model_dump(exclude_none=True, exclude={"url", "reuse", "group"})
        try:
            draft = draft_link(entry.url or "", by=by, group=teams.get(group or ""), **options)
        except Refusal as refusal:
            return refusal
        if (link := existing.get((draft.link.domain, address))) and draft.is_met_by(link):
            return link
        draft.reuse = bool(address)
        return draft

    return [
        prepare(entry, address) if isinstance(entry, NewLink) else entry
        for entry, address in zip(entries, wanted, strict=True)
    ]


def _reusable_address(entry: NewLink | Refusal, by: Actor) -> str:
    """The entry's destination if an existing link to it will do, and otherwise nothing."""
    if not (isinstance(entry, NewLink) and entry.reuse and entry.url and by.user):
        return ""
    # An existing link would be open to all, and at once.
    if not (entry.slug or entry.password or entry.starts_at or entry.reserved):
        # `draft_link` will say what is wrong with the address.
        with suppress(Refusal):
            return read_destination(entry.url, remove_tracking=entry.remove_tracking).href
    return ""


def _document(result: Result) -> Document:
    if isinstance(result, Refusal):
        return problem(result)
    return new_link_view(result) if isinstance(result, Draft) else owner_view(result)
