"""Keeping subscribed block lists up to date. We download each list, and send its owner nothing."""

import asyncio
import hashlib
import tempfile
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

import urlcore
from shortener import fetcher
from shortener.core.refusals import Refusal
from shortener.database.bulk import any_of, batches
from shortener.database.leases import lease
from shortener.database.locks import Lock, hold
from shortener.identity.actors import AUTOMATIC, Actor
from shortener.links import audit
from shortener.links.judging.dangers import CARRIES_BLOCKED
from shortener.links.models import AuditEntry, CarriedHost, Link, Stop
from shortener.links.writing import writing_links
from shortener.moderation import feed_uploads, verdicts
from shortener.moderation.feed_formats import MAX_BYTES, BadFeed, Listing, read_listing
from shortener.moderation.models import FeedDraft
from shortener.screening.address_keys import anchors
from shortener.screening.models import Feed, FeedEntry, Verdict

DOWNLOAD_SECONDS = 120
LEASE = timedelta(minutes=15)
RETRY_MINUTES = 15
# An uploaded list does not change, but a new release may read it differently.
UPLOAD_REFRESH = timedelta(days=1)
# A list that halves is taken for broken, unless it lost no more entries than this.
HARMLESS_LOSS = 3
ENTRIES_AT_ONCE = 5_000
ROWS_AT_ONCE = 50_000
# New links wait while a batch of this many existing ones is judged, so it must stay small.
LINKS_AT_ONCE = 2_000


def feed_folder() -> Path:
    return Path(settings.PLAINLINK_DATA_DIR) / "feeds"


def clean_source(text: str, *, by: Actor) -> str:
    if "://" in text and not text.startswith("file://"):
        try:
            return urlcore.normalize(text, urlcore.Policy(allow_private=True)).href
        except urlcore.InvalidUrl as error:
            raise Refusal(error.code, error.message, field="source") from error
    path = Path(text.removeprefix("file://"))
    is_operator = by.system or (by.user and by.user.is_superuser)
    if not is_operator and (path.is_absolute() or ".." in path.parts):
        message = (
            "Enter a URL, or the name of a file in the server's feeds folder. "
            "Only an administrator can name a file elsewhere."
        )
        raise Refusal("forbidden", message, field="source")
    return str(path)


def refresh_feeds() -> None:
    due = Feed.objects.filter(due_at__lte=timezone.now()).order_by("due_at")
    while leased := lease(due, "due_at", LEASE):
        _refresh(leased[0])


@transaction.atomic
def subscribe(feed: Feed, *, by: Actor) -> None:
    """Save a new or edited feed. The background process then reads and applies its list."""
    same_list = Feed.objects.filter(pk=feed.pk, source=feed.source, upload=feed.upload)
    action = "change-feed" if feed.pk else "add-feed"
    feed.due_at, feed.digest, feed.may_shrink = timezone.now(), "", not same_list.exists()
    if feed.pk:
        _outdate_drafts(feed)
    feed.save()
    feed_uploads.drop_unused()
    audit.record(by, action, subject=f"{feed.name} ({feed.action})")


def _outdate_drafts(feed: Feed) -> None:
    """Saving an earlier forecast would take this edit back. Its author keeps what they changed."""
    drafts = FeedDraft.objects.filter(feed=feed)
    for name in ("name", "source", "action", "refresh_minutes"):
        drafts.filter(**{name: F(f"feed__{name}")}).update(**{name: getattr(feed, name)})
    drafts.update(problem="The feed was edited after this forecast. Check the settings again.")


def unsubscribe(feed: Feed, *, by: Actor) -> AuditEntry:
    with writing_links(by, "remove-feed", alone=True) as writer:
        pk = feed.pk
        feed.delete()
        FeedEntry.objects.filter(feed_id=pk).delete()
        feed_uploads.drop_unused()
        changed = verdicts.changed_verdicts(_links_with_a_verdict())
        affected = verdicts.noticeable(changed)
        entry = audit.record(by, "remove-feed", subject=feed.name, affecting=affected)
        verdicts.store_verdicts(writer, changed)
    return entry


def _leased(feed: Feed) -> QuerySet[Feed]:
    """This feed while our lease holds: empty once it is edited, removed or taken by another."""
    return Feed.objects.filter(pk=feed.pk, due_at=feed.due_at)


def _refresh(feed: Feed) -> None:
    try:
        listing = fetch(feed.source, feed.upload)
        size, lost = len(listing.keys), feed.entry_count - len(listing.keys)
        if lost > max(size, HARMLESS_LOSS) and not feed.may_shrink:
            raise BadFeed(f"The list shrank from {feed.entry_count:,} to {size:,} entries.")
    except BadFeed as error:
        retry = timezone.now() + timedelta(minutes=min(feed.refresh_minutes, RETRY_MINUTES))
        if _leased(feed).update(problem=str(error), due_at=retry) and not feed.problem:
            audit.record(AUTOMATIC, "feed-failed", subject=feed.name, reason=str(error))
        return
    digest = hashlib.blake2b("\n".join(sorted(listing.keys)).encode(), digest_size=16).hexdigest()
    if digest != feed.digest:
        if not _store(feed, listing.keys):
            return
        _apply(feed, listing.hosts)
    now = timezone.now()
    _leased(feed).update(
        digest=digest,
        entry_count=size,
        skipped_count=listing.skipped,
        problem="",
        may_shrink=False,
        refreshed_at=now,
        due_at=now + (UPLOAD_REFRESH if feed.upload else timedelta(minutes=feed.refresh_minutes)),
    )


def fetch(source: str, upload: str) -> Listing:
    try:
        if upload:
            with tempfile.TemporaryFile() as copy:
                feed_uploads.copy(upload, copy)
                return read_listing(copy)
        if "://" not in source:
            if not (path := feed_folder() / source).is_file():
                raise BadFeed(f"There is no file {path}.")
            with path.open("rb") as file:
                return read_listing(file)
        with tempfile.TemporaryFile() as copy:
            url, reach = urlcore.parse(source), settings.PLAINLINK_FETCH
            asyncio.run(
                fetcher.download(url, reach, copy, max_bytes=MAX_BYTES, seconds=DOWNLOAD_SECONDS)
            )
            return read_listing(copy)
    except fetcher.DownloadFailed as error:
        raise BadFeed(f"The download failed. {error}") from error
    except OSError as error:
        raise BadFeed(f"The file cannot be read: {error.strerror}.") from error


def _store(feed: Feed, keys: set[str]) -> bool:
    """Write the difference in short transactions. False if the lease was lost."""
    stored = set(feed.entries.values_list("key", flat=True))
    for some in batches([*keys - stored, *stored - keys], ENTRIES_AT_ONCE):
        with transaction.atomic():
            if not _leased(feed).update(digest=""):
                return False
            new = (_entry(feed, key) for key in some if key in keys)
            FeedEntry.objects.bulk_create(new, ignore_conflicts=True)
            feed.entries.filter(key__in=any_of([key for key in some if key not in keys])).delete()
    return True


def _entry(feed: Feed, key: str) -> FeedEntry:
    anchor, *marks = key.split(" ")
    return FeedEntry(feed_id=feed.pk, key=key, anchor=anchor if marks else None)


def _apply(feed: Feed, hosts: set[str]) -> None:
    with transaction.atomic():
        # Wait for the links that were judged by the old list and are not stored yet.
        hold(Lock.RULES)
    for some in batches(links_to_judge(hosts), LINKS_AT_ONCE):
        with writing_links(AUTOMATIC, "apply-feed", alone=True) as writer:
            if changed := verdicts.changed_verdicts(some):
                if affected := verdicts.noticeable(changed):
                    audit.record(AUTOMATIC, "apply-feed", subject=feed.name, affecting=affected)
                verdicts.store_verdicts(writer, changed)


def links_to_judge(hosts: set[str]) -> list[int]:
    """The links that a list with these hosts may cover, or that the old list may have covered."""
    ids = {pk for pk, host in _every_host() if not hosts.isdisjoint(anchors(host))}
    return sorted(ids.union(_links_with_a_verdict()))


def _every_host() -> Iterator[tuple[int, str]]:
    """One pass over all links costs less than a look-up for each entry of a long list."""
    destinations = Link.objects.values_list("pk", "pk", "reversed_host")
    others = [model.objects.values_list("pk", "link", "host") for model in (Stop, CarriedHost)]
    for rows in (destinations, *others):
        last = 0
        while some := list(rows.filter(pk__gt=last).order_by("pk")[:ROWS_AT_ONCE]):
            yield from ((link, host) for _pk, link, host in some)
            last = some[-1][0]


def _links_with_a_verdict() -> list[int]:
    # The first condition on dangers lets the database use the index `link_unusual`.
    carries = ~Q(dangers="") & Q(dangers__contains=CARRIES_BLOCKED)
    links = Link.objects.filter(Q(rule_verdict__in=Verdict.values) | carries)
    return list(links.values_list("pk", flat=True))
