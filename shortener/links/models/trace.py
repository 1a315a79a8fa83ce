from typing import Any, TypedDict, cast

from django.db import models

MAX_EARLIER_DOWNLOADS = 10
MAX_EARLIER_PAGES = 3


class BrowserFindings(TypedDict):
    # The fields of a `fetcher.Trace`.
    found: dict[str, Any]
    checked_at: str
    # Whether it says more than the plain trace did then. If so, pages show it instead.
    saw_more: bool
    # Like `Trace.known_addresses`.
    known_addresses: list[str]


class Trace(models.Model):
    """The result of a link's latest trace. Each new one replaces it."""

    link = models.OneToOneField(
        "shortener.Link", models.CASCADE, primary_key=True, related_name="trace"
    )
    checked_at = models.DateTimeField()
    # [{"url": …, "status": …, "via": …}, …], starting with the destination.
    hops = models.JSONField()
    outcome = models.CharField(max_length=20)
    reason = models.CharField(max_length=40, blank=True)
    # Why we could not see past the last page, if we could not.
    obstacle = models.CharField(max_length=40, default="", db_default="")
    # {"name": …, "type": …} if the last hop answered with a file.
    download = models.JSONField(null=True)
    # The `downloads` of earlier traces, for as long as later ones break off.
    earlier_downloads = models.JSONField(null=True)
    # The fields of `urlcore.PageFacts`, if the last page asks for a secret.
    page = models.JSONField(null=True)
    # The `pages` of earlier traces, for as long as later ones break off.
    earlier_pages = models.JSONField(null=True)
    title = models.TextField(blank=True)
    # The site at which the latest and the first complete trace ended.
    final_site = models.CharField(max_length=255, blank=True)
    first_site = models.CharField(max_length=255, blank=True)
    # The hops of the last trace that reached a page, and of all failed ones since. A dangerous
    # hop thus still counts when a later trace breaks off before it.
    known_addresses = models.JSONField(default=list)
    gone_since = models.DateTimeField(null=True)
    # When the current run of server errors, loops or failed connections began. `broken_since` gets
    # the same time once a later trace has confirmed the failure.
    failing_since = models.DateTimeField(null=True)
    broken_since = models.DateTimeField(null=True)
    # `BrowserFindings`, if the browser has opened the link. Plain traces leave them alone.
    browser = models.JSONField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["link"], name="trace_gone", condition=models.Q(gone_since__isnull=False)
            ),
            models.Index(
                fields=["link"], name="trace_broken", condition=models.Q(broken_since__isnull=False)
            ),
            models.Index(fields=["checked_at"], name="trace_checked"),
        ]

    def __str__(self) -> str:
        return f"{self.outcome} {self.final_site}"

    @property
    def browser_findings(self) -> BrowserFindings | None:
        return cast("BrowserFindings | None", self.browser)

    @property
    def downloads(self) -> list[dict[str, str]]:
        """The `url`, `name` and `type` of each file that either kind of trace came to."""
        browser = self.browser_findings
        latest = [
            {"url": found["hops"][-1]["url"], **found["download"]}
            for found in [vars(self), *([browser["found"]] if browser else [])]
            if found["download"]
        ]
        return [*(each for each in self.earlier_downloads or [] if each not in latest), *latest]

    @property
    def pages(self) -> list[dict[str, Any]]:
        """The `url` and facts of each page that asked either kind of trace for a secret."""
        browser = self.browser_findings
        latest = [
            {"url": found["hops"][-1]["url"], **found["page"]}
            for found in [vars(self), *([browser["found"]] if browser else [])]
            if found.get("page")
        ]
        seen_again = {page["url"] for page in latest}
        return [*(old for old in self.earlier_pages or [] if old["url"] not in seen_again), *latest]

    def keep_earlier(self, *, is_whole: bool) -> None:
        """Call before storing a trace. Only a whole one shows that a file or a form is gone."""
        self.earlier_pages = None if is_whole else self.pages[-MAX_EARLIER_PAGES:] or None
        kept = [] if is_whole else self.downloads[-MAX_EARLIER_DOWNLOADS:]
        self.earlier_downloads = kept or None

    @property
    def all_addresses(self) -> list[str]:
        """The destination, then what either kind of trace came to. The link ends at the last."""
        plain: list[str] = self.known_addresses
        if not (browser := self.browser_findings):
            return plain
        addresses = list(dict.fromkeys([*plain, *browser["known_addresses"][1:]]))
        end = browser["found"]["hops"][-1]["url"] if browser["saw_more"] else plain[-1]
        return addresses if addresses[-1] == end else [*addresses, end]
