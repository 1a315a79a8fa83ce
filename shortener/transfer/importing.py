"""One import, from an open file to a report. Each batch commits by itself."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO

from django.db import IntegrityError
from django.utils import timezone

from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.identity.models import User
from shortener.links import audit, pacing
from shortener.links.domains.models import MAIN
from shortener.transfer.owners import Owners
from shortener.transfer.placing import Placing
from shortener.transfer.planning import Entry, Step, on_two_domains, plan
from shortener.transfer.reading.columns import Choices
from shortener.transfer.reading.dates import DateSurvey
from shortener.transfer.reading.names import source_name, unservable
from shortener.transfer.reading.records import Column, Leftovers, UnreadableFile, excerpt
from shortener.transfer.reading.rows import DATE_COLUMNS, Row, digest, rows_in
from shortener.transfer.reading.source import read_records
from shortener.transfer.reading.unread_slugs import SlugSurvey
from shortener.transfer.report import Outcome, Report
from shortener.transfer.rights import refuse_beyond_rights
from shortener.transfer.seen_rows import SeenRow, SeenRows
from shortener.transfer.storing import LinkChanged, rehearse, store
from shortener.transfer.wording import FLAGS, Wording

BATCH_ROWS = 1000
# A batch also ends once its rows hold about this many characters, which limits its memory.
BATCH_CHARACTERS = 4_000_000
ATTEMPTS = 5

# A callback that gets the number of rows done and the total. The total is None during the first
# pass over the file, which counts the rows.
Progress = Callable[[int, int | None], object]


@dataclass(frozen=True)
class Options:
    by: Actor
    owner: User | None = None
    # The host of the short domain for rows that name none, if one was chosen.
    domain: str = ""
    dry_run: bool = False
    update: bool = False
    encoding: str = ""
    date_order: str = ""
    random_slugs: bool = False
    columns: Choices = ()
    wording: Wording = field(default_factory=lambda: FLAGS)
    # The `ImportJob` through which this import can later be undone.
    job_id: int | None = None
    # It is given the file's columns, even if they then turn out to be unclear.
    show_columns: Callable[[list[Column]], object] = lambda columns: None


def import_links(file: IO[bytes], name: str, options: Options, progress: Progress) -> Report:
    """The caller closes the report. `UnreadableFile` is raised before anything is stored."""
    report = Report(dry_run=options.dry_run, wording=options.wording)
    try:
        with closing(SeenRows()) as seen:
            _Import(file, options, seen, report, progress).run()
    except BaseException:
        report.close()
        raise
    if report.stored and not options.dry_run:
        entry = audit.record(options.by, "import", subject=excerpt(name), reason=report.summary)
        entry.link_count = report.stored
        entry.save(update_fields=["link_count"])
    return report


class _Import:
    def __init__(
        self, file: IO[bytes], options: Options, seen: SeenRows, report: Report, progress: Progress
    ) -> None:
        self.file, self.options, self.seen = file, options, seen
        self.report, self.progress = report, progress
        self.owners = Owners(options.owner)
        self.placing = Placing(options.domain)
        self.slug_doubt: UnreadableFile | None = None
        self.trace_times = pacing.trace_times(timezone.now())

    def run(self) -> None:
        leftovers = Leftovers(self.options.columns)
        try:
            total, date_order = self._first_pass(leftovers)
        finally:
            self.options.show_columns(list(leftovers.shown.values()))
        self.progress(0, total)
        batch: list[Entry] = []
        size = 0
        # A JSON object's other keys vary from one export to the next.
        keys = tuple(col.name for col in leftovers.shown.values() if col.field in ("url", "slug"))
        leftovers = Leftovers(self.options.columns)
        for done, record in enumerate(read_records(self.file, self.options.encoding, leftovers), 1):
            columns = _columns_hash(leftovers.tables[-1].names if leftovers.tables else keys)
            for row in rows_in(record, date_order):
                batch += self._entry_for(row, columns)
                size += (
                    len(row.address) + len(row.typed) + 50 * (len(row.days) + len(row.referrers))
                )
            if done % BATCH_ROWS == 0 or size > BATCH_CHARACTERS:
                self._import_batch(batch)
                batch, size = [], 0
                self.progress(done, total)
        self._import_batch(batch)
        # Rows that an earlier import took are recognised whatever the doubt, so it refuses the
        # whole file only if no row is left.
        if self.slug_doubt and not self.report.stored and not self.report.outcomes[Outcome.KNOWN]:
            raise self.slug_doubt
        if self.slug_doubt and "unread-slug" in self.report.problems:
            self.report.notes.append(self.slug_doubt.worded(self.options.wording))
        self.progress(total, total)

    def _first_pass(self, leftovers: Leftovers) -> tuple[int, str]:
        """Read the file once without storing anything, and return its row count and date order.

        This pass also notes which slugs the file has on our own domains.
        """
        dates, slugs, total = DateSurvey(), SlugSurvey(), 0
        for total, record in enumerate(
            read_records(self.file, self.options.encoding, leftovers), 1
        ):
            for name in DATE_COLUMNS.intersection(record.cells):
                dates.see(str(record.cells[name]), record.place, is_past=name == "created_at")
            dates.usual_order = dates.usual_order or record.date_defaults.date_order
            slug, domain, _other = source_name(record.cells)
            slugs.see(record, has_slug=bool(slug or record.cells.get("other_short_urls")))
            self.placing.count(domain)
            if slug and self.placing.is_set_up(domain) and not unservable(slug):
                key = f"ours {self.placing.domain_for(domain)} {slug}"
                self.seen.find_or_add(key, SeenRow(record.place, domain, ""))
            if total % (10 * BATCH_ROWS) == 0:
                self.progress(total, None)
        leftovers.check_choices()
        self.report.notes += [*_notes(leftovers, total), *self.placing.notes()]
        self.slug_doubt = None if self.options.random_slugs else slugs.doubt()
        return total, self.options.date_order or dates.order()

    def _entry_for(self, row: Row, columns: str) -> Iterator[Entry]:
        """Yield the row for planning, unless its slug is unusable or it repeats another row."""
        # Recognise a row without a slug by its address and the owner's name in the file, so that a
        # second run finds it even if that account was created in between or --owner differs.
        identity = "" if row.slug else digest(row.address, row.owner.casefold())
        self.owners.assign(row)
        domain = self.placing.domain_for(row.domain)
        entry = Entry(row, row.fingerprint(), domain, bool(self.options.domain), columns)
        if row.slug and (refusal := unservable(row.slug) or self._clash_with_our_domain(row)):
            return self._refuse(row, refusal)
        key = (
            f"slug {domain} {row.slug}"
            if row.slug
            else f"row {domain} {identity} {entry.fingerprint}"
        )
        earlier = self.seen.find_or_add(key, SeenRow(row.place, row.domain, entry.fingerprint))
        if earlier is None or (not row.slug and (row.refusal or not row.address)):
            if not row.slug:
                entry.main_key = digest(identity, self.seen.count(f"{domain} {identity}"))
                entry.row_key = digest(entry.main_key, domain) if domain else entry.main_key
            yield entry
        elif row.slug and earlier.domain != row.domain:
            self._refuse(row, on_two_domains(row, earlier.domain, earlier.place))
        elif earlier.fingerprint != entry.fingerprint:
            self._refuse(row, Refusal("duplicate-slug", f"It is also on {earlier.place}."))
        else:
            self.report.outcomes[Outcome.REPEATED] += 1
            self.report.remark(row, "repeated", f"The same as {earlier.place}.")
        return None

    def _clash_with_our_domain(self, row: Row) -> Refusal | None:
        """Refuse a row from a domain that is not set up if the file has its slug on our main one.

        Short links on our domain may be in print, so their row wins even if it comes later in the
        file.
        """
        if not row.domain or self.placing.is_set_up(row.domain):
            return None
        ours = self.seen.find(f"ours {MAIN} {row.slug}")
        return on_two_domains(row, ours.domain, ours.place) if ours else None

    def _refuse(self, row: Row, refusal: Refusal) -> None:
        self.report.outcomes[Outcome.REFUSED] += 1
        self.report.refuse(row, refusal.code, refusal.message)

    def _import_batch(self, batch: list[Entry]) -> None:
        """Plan, store and report a batch. If the links change after planning, plan it again."""
        options = self.options
        doubt = Refusal("unread-slug", "") if self.slug_doubt else None
        for attempt in range(1, ATTEMPTS + 1):
            steps = plan(batch, update=options.update, no_random_slugs=doubt)
            refuse_beyond_rights(steps, options.by)
            try:
                if options.dry_run:
                    rehearse(steps, self.trace_times)
                else:
                    store(steps, self.trace_times, options.by, options.job_id)
                break
            except (IntegrityError, LinkChanged):
                if attempt == ATTEMPTS:
                    raise
        for step in steps:
            self._report_step(step)

    def _report_step(self, step: Step) -> None:
        row, report = step.entry.row, self.report
        report.stored += step.writes
        if step.refusal:
            self._refuse(row, step.refusal)
            awaits_repair = not (step.link.url or step.link.reserved) if step.link else step.writes
            report.kept_for_repair += awaits_repair
            return
        report.outcomes[step.outcome] += 1
        if step.outcome is Outcome.ADDED and step.status:
            report.statuses[step.status] += 1
        for cause, detail in row.remarks:
            report.remark(row, cause, detail)
        if step.remark:
            report.remark(row, step.remark, step.changes)
        if step.link and step.link.domain != step.entry.domain:
            report.remark(row, "other-domain", step.link.short_url)
        for cause, name in (("unknown-owner", row.owner), ("unknown-group", row.group)):
            if name and self.seen.count(digest(cause, name)) == 1:
                report.remark(row, cause, f"“{excerpt(name)}”")
        if not row.slug:
            report.remark(row, "shortened", step.link.short_url if step.link else "")


@lru_cache(maxsize=64)
def _columns_hash(names: tuple[str, ...]) -> str:
    return digest(sorted({name.strip().casefold() for name in names} - {""}))


def _notes(leftovers: Leftovers, total: int) -> Iterator[str]:
    yield from leftovers.notes
    if leftovers.skipped_lines:
        lines = ", ".join(leftovers.skipped_lines)
        yield f"Lines skipped as titles, headers or totals: {lines}."
    if leftovers.columns:
        yield f"Columns not kept: {', '.join(map(excerpt, leftovers.columns))}."
    if leftovers.announced > total:
        yield (
            f"The source has {leftovers.announced:,} links, but the file holds {total:,}. "
            "Fetch the other pages too."
        )
