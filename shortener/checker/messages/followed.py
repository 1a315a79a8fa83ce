"""What following adds to a checked message, and which of its links are still to be followed."""

from collections.abc import Mapping
from dataclasses import replace

from django.utils.translation import gettext as _

import urlcore
from shortener.checker.messages.checking import CheckedLink, MessageAssessment
from shortener.fetcher import Outcome, Trace
from shortener.preview.assessment import Assessment, assess
from shortener.tracing.shown_traces import ShownTrace
from urlcore import Finding, Level, Url

WEB_SCHEMES = ("http", "https")


def to_follow(message: MessageAssessment) -> dict[int, Url]:
    """The web addresses that are neither followed yet nor left out, by their place in the list."""
    return {
        place: url
        for place, link in enumerate(message.links)
        if (url := link.assessment.start) and url.scheme in WEB_SCHEMES
        if not (link.assessment.trace or urlcore.looks_one_time(url))
    }


def left_out(message: MessageAssessment) -> list[Url]:
    """The addresses that we do not request, because they look as if they work only once."""
    return [url for link in message.links if (url := _one_time_address(link.assessment))]


def with_traces(message: MessageAssessment, traces: Mapping[int, Trace]) -> MessageAssessment:
    links = [
        _with_one_time_note(with_trace(link, traces.get(place)))
        for place, link in enumerate(message.links)
    ]
    links.sort(key=CheckedLink.rank)
    return replace(message, links=links)


def with_trace(link: CheckedLink, trace: Trace | None) -> CheckedLink:
    if trace is None:
        return link
    assessment = assess(link.written, trace=ShownTrace(trace))
    if link.mismatch:
        assessment = link.mismatch.added_to(assessment)
    return replace(link, assessment=assessment)


def _one_time_address(assessment: Assessment) -> Url | None:
    url, trace = assessment.start, assessment.trace
    if trace:
        url = trace.hops[-1].url if trace.found.outcome == Outcome.NOT_FOLLOWED else None
    return url if url and urlcore.looks_one_time(url) else None


def _with_one_time_note(link: CheckedLink) -> CheckedLink:
    if not (url := _one_time_address(link.assessment)):
        return link
    message = _("We did not open the address at %(site)s, because it looks as if it works once.")
    note = Finding("one-time-link", Level.NOTE, message % {"site": url.display_site})
    findings = [*link.assessment.findings, note]
    return replace(link, assessment=replace(link.assessment, findings=findings))
