"""All that a moderator needs to decide about a link without visiting it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from django.db import connection
from django.db.models import Count, Prefetch, Sum, prefetch_related_objects
from django.utils import timezone

from shortener.clicks.models import DailyClicks
from shortener.links.destinations import findings_for, site_name, worst_first
from shortener.links.judging.chains import chain_through
from shortener.links.models import BrowserVisit, Link, Stop
from shortener.links.status import Status
from shortener.moderation.models import Report
from shortener.moderation.targets import site_target
from shortener.preview.assessment import Assessment, assess_link, browser_trace_of, plain_trace_of
from shortener.preview.pictures import has_picture
from shortener.screening.address_keys import AddressKey
from shortener.screening.models import Verdict
from shortener.screening.rulebook import Hit, Rulebook
from shortener.tracing.browser import has_browser
from shortener.tracing.shown_traces import ShownTrace
from urlcore import Finding, Url

RECENT_DAYS = 7
MAX_COUNTED = 1000
MAX_QUOTED = 3


@dataclass
class Step:
    url: Url
    hits: list[Hit]
    is_former: bool

    @property
    def target(self) -> str:
        return site_target(self.url)

    @property
    def page(self) -> str:
        """The address as the target of a rule, which cannot hold a fragment."""
        return self.url.href.partition("#")[0]


@dataclass
class LinkOverview:
    link: Link
    steps: list[Step]
    assessment: Assessment
    reports: Counter[str] = field(default_factory=Counter)
    recent_clicks: int = 0
    site_links: int = 0

    @property
    def site(self) -> str:
        return self.link.final_site or self.link.site

    @property
    def target(self) -> str:
        return final_target(self.link, [step.url for step in self.steps if not step.is_former])

    @property
    def can_be_unblocked(self) -> bool:
        """A moderator lifts a block by hand, or one that is kept from an earlier destination."""
        return bool(self.link.blocked_at) or any(stop.former for stop in self.link.stops.all())

    @property
    def is_blocked_by_rule(self) -> bool:
        """Whether a rule or feed would still block the link after that."""
        hits = (hit for step in self.steps if not step.is_former for hit in step.hits)
        return any(hit.verdict == Verdict.BLOCK for hit in hits)

    @property
    def findings(self) -> list[Finding]:
        """The assessment's, and those of addresses that the link has kept from an earlier trace."""
        judged = self.assessment.addresses
        kept = [step.url for step in self.steps if not step.is_former and step.url not in judged]
        more = [finding for url in kept for finding in findings_for(url.href)]
        return worst_first([*self.assessment.findings, *more])

    @property
    def plain_trace(self) -> ShownTrace | None:
        return plain_trace_of(self.link)

    @property
    def browser_trace(self) -> ShownTrace | None:
        return browser_trace_of(self.link)

    @property
    def awaits_browser(self) -> bool:
        visit = getattr(self.link, "browser_visit", None)
        return bool(visit and visit.due_at and self.link.may_trace and has_browser())

    @property
    def has_picture(self) -> bool:
        return has_picture(self.link, for_moderator=True)

    @property
    def other_links(self) -> str:
        others = max(0, self.site_links - 1)
        return f"over {MAX_COUNTED:,}" if others > MAX_COUNTED else f"{others:,}"

    @property
    def causes(self) -> list[str]:
        link = self.link
        causes = {
            "Reported": link.report_weight,
            "Appeal": link.appealed_at and link.status == Status.BLOCKED,
            "Ends at another site than before": link.site_changed_at,
            "Destination changed": link.destination_changed_at and not link.approved_at,
            "Danger found": link.unapproved_dangers and not link.approved_at,
            "Danger found since its approval": link.new_dangers,
            link.get_review_reason_display(): link.review_reason,
        }
        return [cause for cause, applies in causes.items() if applies]

    @property
    def report_counts(self) -> list[tuple[str, int]]:
        return self.reports.most_common()


def final_target(link: Link, chain: Sequence[Url]) -> str:
    """What “block the whole site” would block; empty if the link has no site."""
    ends = [url for url in chain if url.host and site_name(url) == (link.final_site or link.site)]
    return site_target(ends[-1]) if ends else ""


def overviews(links: Sequence[Link]) -> list[LinkOverview]:
    """In a fixed number of queries, except for the rare links whose assessment needs its own."""
    written = Report.objects.exclude(details="").order_by("-pk")
    prefetch_related_objects(
        links,
        "owner",
        "creator",
        "trace",
        Prefetch("browser_visit", BrowserVisit.objects.defer("picture")),
        Prefetch("stops", Stop.objects.order_by("former", "pk")),
        # Apart from each other, so that new reports cannot push an appeal off the page.
        Prefetch("reports", written.exclude(reason=Report.APPEAL)[:MAX_QUOTED], "quoted_reports"),
        Prefetch("reports", written.filter(reason=Report.APPEAL)[:MAX_QUOTED], "quoted_appeals"),
    )
    chains = {
        link.pk: chain_through(
            [link.url, *(stop.url for stop in link.stops.all()), *link.known_hops]
        )
        for link in links
    }
    book = Rulebook(AddressKey.of(url) for chain in chains.values() for url in chain)
    found = {
        link.pk: LinkOverview(link, _steps(link, chains[link.pk], book), assess_link(link))
        for link in links
    }

    reports = Report.objects.filter(links__in=list(found)).values_list("links", "reason")
    for pk, reason, count in reports.annotate(count=Count("pk")):
        found[pk].reports[reason] = count
    first_day = timezone.localdate() - timedelta(days=RECENT_DAYS - 1)
    days = DailyClicks.objects.filter(link__in=list(found), day__gte=first_day)
    for pk, clicks in days.values_list("link").annotate(sum=Sum("clicks")):
        found[pk].recent_clicks = clicks
    counts = _count_links({overview.site for overview in found.values()} - {""})
    for overview in found.values():
        overview.site_links = counts[overview.site]
    return list(found.values())


def _steps(link: Link, chain: list[Url], book: Rulebook) -> list[Step]:
    stops = link.stops.all()
    former = {stop.url for stop in stops if stop.former} - {link.url}
    former -= {stop.url for stop in stops if not stop.former}
    return [Step(url, book.hits([AddressKey.of(url)]), url.href in former) for url in chain]


def _count_links(sites: set[str]) -> dict[str, int]:
    """Counting stops just past `MAX_COUNTED`, so that a popular site costs no more than that."""
    counts: dict[str, int] = defaultdict(int)
    if not sites:
        return counts
    count = "(SELECT COUNT(*) FROM (SELECT 1 FROM shortener_link WHERE {} LIMIT %s) AS some_links)"
    direct = count.format("site = wanted.column1")
    indirect = count.format("final_site = wanted.column1 AND NOT (final_site = '')")
    rows = ", ".join(["(%s)"] * len(sites))
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT column1, {direct} + {indirect} FROM (VALUES {rows}) AS wanted",
            [MAX_COUNTED + 2, MAX_COUNTED + 2, *sites],
        )
        counts.update(cursor.fetchall())
    return counts
