"""Takes back an uploaded import, by removing the links that it added and nobody has used."""

from collections import Counter
from collections.abc import Callable, Iterator

from django.db import transaction
from django.db.models import F, QuerySet

from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.links.models import AuditEntry, Link, links_by_id
from shortener.links.removing import CLICKED, remove_links
from shortener.links.writing import writing_links
from shortener.transfer.merging import changed_here
from shortener.transfer.models import ImportJob
from shortener.transfer.reading.records import excerpt

BATCH_LINKS = 500
MOST_NAMED = 100

CLICKED_AT_SOURCE = "clicked at the source"
CLICKED_HERE = "clicked here"
CHANGED_HERE = "edited or deleted here"


def added_by(job: ImportJob) -> QuerySet[Link]:
    return Link.objects.filter(imported__job=job)


def can_undo(job: ImportJob) -> bool:
    return job.state in ImportJob.ENDED and not job.dry_run and added_by(job).exists()


@transaction.atomic
def request_undo(job: ImportJob, by: Actor) -> None:
    """Leave the work to the background process. A second request does nothing."""
    this = ImportJob.objects.filter(pk=job.pk)
    undoable = this.filter(state__in=ImportJob.ENDED, dry_run=False)
    if undoable.update(state=ImportJob.State.UNDOING, leased_until=None):
        # The entry is written first, so that even an undo that is cut short leaves a record.
        this.update(undo_entry=audit.record(by, "undo-import", subject=job.file_name))


def undo(job: ImportJob, renew_lease: Callable[[], object]) -> str:
    """Returns the report. Each batch commits by itself, so this may be interrupted and repeated."""
    entry = AuditEntry.objects.filter(pk=job.undo_entry_id or 0)
    user = entry.get().user
    by = Actor(user) if user else Actor(system="import")
    kept: Counter[str] = Counter()
    named: dict[str, list[str]] = {}
    for ids in _batches(job):
        renew_lease()
        with writing_links(by, "undo-import", alone=True) as writer:
            links = links_by_id(writer.lock(links_by_id(ids)))
            clicked = set(links.filter(CLICKED).values_list("pk", flat=True))
            unused = []
            for link in links.select_related("imported").order_by("pk"):
                if why := _why_kept(link, is_clicked=link.pk in clicked):
                    kept[why] += 1
                    if kept[why] <= MOST_NAMED:
                        named.setdefault(why, []).append(excerpt(link.label))
                else:
                    unused.append(link.pk)
            remove_links(writer, links_by_id(unused))
            entry.update(link_count=F("link_count") + len(unused))
    summary = f"Links removed: {entry.get().link_count:,}. Links kept: {kept.total():,}."
    entry.update(reason=summary)
    lines = [summary]
    for why, slugs in named.items():
        more = f" and {kept[why] - MOST_NAMED:,} more" if kept[why] > MOST_NAMED else ""
        lines.append(f"Kept because {why} ({kept[why]:,}): {', '.join(slugs)}{more}")
    return "\n".join(lines)


def _batches(job: ImportJob) -> Iterator[list[int]]:
    ids, last = added_by(job).order_by("pk").values_list("pk", flat=True), 0
    while batch := list(ids.filter(pk__gt=last)[:BATCH_LINKS]):
        yield batch
        last = batch[-1]


def _why_kept(link: Link, *, is_clicked: bool) -> str:
    if link.imported.clicks:
        return CLICKED_AT_SOURCE
    if is_clicked:
        return CLICKED_HERE
    return CHANGED_HERE if changed_here(link, link.imported) else ""
