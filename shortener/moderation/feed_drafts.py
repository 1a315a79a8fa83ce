"""Forecasts for feeds. Reading a list can take minutes, so the background process does it."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from shortener.core.refusals import Refusal
from shortener.database.leases import lease
from shortener.identity.actors import Actor
from shortener.moderation import feed_uploads, feeds, verdicts
from shortener.moderation.feed_formats import BadFeed
from shortener.moderation.forecasts import Forecast
from shortener.moderation.models import FeedDraft
from shortener.screening.address_keys import AddressKey
from shortener.screening.models import Feed
from shortener.screening.rulebook import Hit, Rulebook

KEPT_FOR = timedelta(hours=1)
SETTINGS = ("name", "source", "upload", "action", "refresh_minutes")


def propose(feed: Feed) -> FeedDraft:
    """Ask for the forecast of a new or edited feed that has not been saved."""
    values = {name: getattr(feed, name) for name in SETTINGS}
    return FeedDraft.objects.create(feed_id=feed.pk, **values)


@transaction.atomic
def accept(draft: FeedDraft, *, by: Actor) -> Feed:
    if draft.problem:
        raise Refusal("no-forecast", f"Nothing was saved. {draft.problem}")
    if not draft.forecast:
        raise Refusal("no-forecast", "This list has not been read, so it was not saved.")
    feed = draft.feed or Feed()
    if not draft.delete()[0] or Feed.objects.filter(name=draft.name).exclude(pk=feed.pk).exists():
        raise Refusal("name-taken", f"There is a feed “{draft.name}” already.")
    for name in SETTINGS:
        setattr(feed, name, getattr(draft, name))
    feeds.subscribe(feed, by=by)
    return feed


def forecast_feeds() -> None:
    """Read the lists of new drafts, and remove the drafts that no one has saved in time."""
    due = FeedDraft.objects.filter(due_at__lte=timezone.now()).order_by("due_at")
    while leased := lease(due, "due_at", feeds.LEASE):
        [draft] = leased
        if draft.is_read:
            draft.delete()
            feed_uploads.drop_unused()
        else:
            try:
                result: dict[str, object] = {"forecast": _forecast(draft)}
            except BadFeed as error:
                result = {"problem": str(error)}
            FeedDraft.objects.filter(pk=draft.pk).update(due_at=timezone.now() + KEPT_FOR, **result)


def _forecast(draft: FeedDraft) -> dict[str, object]:
    listing = feeds.fetch(draft.source, draft.upload)
    entries = defaultdict(list)
    for key in listing.keys:
        entries[key.partition(" ")[0]].append(key)
    rulebook = partial(_RulebookWithDraft, draft=draft, entries=entries)
    changed = verdicts.changed_verdicts(feeds.links_to_judge(listing.hosts), rulebook)
    forecast = Forecast.of(changed)
    return vars(forecast) | {
        "sample": [{"label": link.label, "url": link.url} for link in forecast.sample],
        "entry_count": len(listing.keys),
        "skipped_count": listing.skipped,
    }


class _RulebookWithDraft(Rulebook):
    """The draft's entries, given by their first word, replace those of the feed that it edits."""

    def __init__(
        self, addresses: Iterable[AddressKey], draft: FeedDraft, entries: dict[str, list[str]]
    ) -> None:
        super().__init__(addresses)
        replaced = draft.feed.name if draft.feed else None
        hit = Hit(draft.action, feed=draft.name)
        for anchor in set[str]().union(*self._anchors.values(), *self._pages.values()):
            kept = [each for each in self._listings[anchor] if each[1].feed != replaced]
            new = [(key.split(" ")[1:], hit) for key in entries.get(anchor, ())]
            self._listings[anchor] = kept + new
