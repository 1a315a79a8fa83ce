"""Takes back an import: its updates, and the links that it added unless they matter here."""

from collections import Counter
from collections.abc import Callable, Iterator

from django.db import models, transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, NullIf

from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.links.models import AuditEntry, Effect, HeldSlug, Link, LinkEvent, links_by_id
from shortener.links.naming.slugs import claim_for
from shortener.links.removing import remove_links
from shortener.links.writing import writing_links
from shortener.screening.models import Verdict
from shortener.transfer.models import ImportJob
from shortener.transfer.reading.records import excerpt
from shortener.transfer.reverting import revert

BATCH_LINKS = 500
MOST_NAMED = 100

_VISITS = NullIf(
    KeyTextTransform("visits_left", "imported__facts"), Value(""), output_field=models.TextField()
)
_CLICKED = Q(total__clicks__gt=F("imported__clicks")) | Q(
    visits_left__lt=Cast(_VISITS, models.IntegerField())
)
_DECISIONS = Effect.objects.filter(link=OuterRef("pk"), entry__undone_by=None, entry__undoes=None)
_EDITS = LinkEvent.objects.filter(
    link=OuterRef("pk"), action__in=["edit", "delete", "restore", "hand-over", "claim"]
)
_WHY_KEPT = Case(
    When(_CLICKED, then=Value("clicked here")),
    When(Exists(_EDITS), then=Value("edited or deleted here")),
    When(
        Exists(_DECISIONS) | Q(rule_verdict=Verdict.BLOCK) | Q(report_weight__gt=0),
        then=Value("reported or judged here"),
    ),
    default=Value(""),
)


def added_by(job: ImportJob) -> QuerySet[Link]:
    return Link.objects.filter(imported__job=job)


def can_undo(job: ImportJob) -> bool:
    has_written = added_by(job).exists() or job.updates.exists()
    return job.state in ImportJob.ENDED and not job.dry_run and has_written


def forecast(job: ImportJob) -> list[str]:
    """What an undo would do now."""
    unused = added_by(job).alias(why_kept=_WHY_KEPT).filter(why_kept="")
    removed, held = unused.count(), unused.filter(imported__clicks__gt=0).count()
    lines = [f"Links to remove: {removed:,}. Links to keep: {added_by(job).count() - removed:,}."]
    if removed:
        lines.append(
            f"Slugs that anyone can then take: {removed - held:,}. Slugs that only a later import "
            f"can take, since the file counted clicks for them: {held:,}."
        )
    if updated := job.updates.count():
        lines.append(f"Updates to take back, except for values changed since: {updated:,}.")
    return lines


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

    def keep(link: Link, why: str) -> None:
        kept[why] += 1
        if kept[why] <= MOST_NAMED:
            named.setdefault(why, []).append(excerpt(link.label))

    for ids in _batches(added_by(job)):
        renew_lease()
        with writing_links(by, "undo-import", alone=True) as writer:
            links = links_by_id(writer.lock(links_by_id(ids))).select_related("imported")
            unused = []
            for link in links.annotate(why_kept=_WHY_KEPT).order_by("pk"):
                if link.why_kept:
                    keep(link, f"Kept because {link.why_kept}")
                else:
                    unused.append(link)
            in_print = [link.name for link in unused if link.imported.clicks]
            held = [HeldSlug(claim=claim_for(*name), **name._asdict()) for name in in_print]
            HeldSlug.objects.bulk_create(held, ignore_conflicts=True)
            remove_links(writer, links_by_id([link.pk for link in unused]))
            entry.update(link_count=F("link_count") + len(unused))
    links_kept, reverted = kept.total(), entry.get().details.get("reverted", 0)
    for ids in _batches(Link.objects.filter(pk__in=job.updates.values("link"))):
        renew_lease()
        with writing_links(by, "undo-import") as writer:
            edited = {link.pk: link for link in writer.edit_all(links_by_id(ids))}
            updates = job.updates.filter(link__in=ids)
            for update in updates.order_by("-pk"):
                if not revert(writer, edited[update.link_id], update):
                    keep(edited[update.link_id], "Values changed since the update stay")
            updates.delete()
            reverted += len(edited)
            entry.update(link_count=F("link_count") + len(edited), details={"reverted": reverted})
    summary = f"Links removed: {entry.get().link_count - reverted:,}. Links kept: {links_kept:,}."
    summary += f" Updates taken back: {reverted:,}." if reverted else ""
    entry.update(reason=summary)
    lines = [summary]
    for why, slugs in named.items():
        more = f" and {kept[why] - MOST_NAMED:,} more" if kept[why] > MOST_NAMED else ""
        lines.append(f"{why} ({kept[why]:,}): {', '.join(slugs)}{more}")
    return "\n".join(lines)


def _batches(links: QuerySet[Link]) -> Iterator[list[int]]:
    ids, last = links.order_by("pk").values_list("pk", flat=True), 0
    while batch := list(ids.filter(pk__gt=last)[:BATCH_LINKS]):
        yield batch
        last = batch[-1]
