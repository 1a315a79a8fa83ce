"""A verdict as plain text, for a ticket or a terminal."""

from collections.abc import Iterator

from django.utils import timezone
from django.utils.translation import gettext as _

import urlcore
from shortener.preview.defanging import defanged
from shortener.preview.shown_traces import ShownTrace
from shortener.preview.verdict import ChainVerdict
from urlcore import Url


def summary(verdict: ChainVerdict, *, defang: bool) -> str:
    """`defang` spells addresses and hosts so that a ticket system makes no link of them."""
    text = "\n".join(map(urlcore.visible, _lines(verdict)))
    return defanged(text, verdict.addresses) if defang else text


def _lines(verdict: ChainVerdict) -> Iterator[str]:
    if verdict.block_notice:
        yield verdict.block_notice
    if start := verdict.start:
        yield _("Address: %(address)s") % {"address": _masked(start)}
        if start.host:
            yield _("Site: %(site)s") % {"site": start.site or start.host}
    for url in verdict.wrapped:
        yield _("Wraps: %(address)s") % {"address": _masked(url)}
    for url in verdict.carried:
        yield _("Carries: %(address)s") % {"address": _masked(url)}
    if end := verdict.end:
        label = (
            _("Final site: %(site)s")
            if verdict.complete
            else _("Final site, as far as we saw: %(site)s")
        )
        yield label % {"site": end.site or end.host or f"{end.scheme}:"}
    levels = {"danger": _("Danger"), "warning": _("Warning"), "note": _("Note")}
    for finding in verdict.findings:
        yield f"{levels[finding.level]} ({finding.code}): {finding.message}"
    if verdict.found_nothing:
        yield _("We found nothing unusual in the address.")
    yield from _trace_lines(verdict.trace) if verdict.trace else [_("Redirects were not followed.")]
    yield _("Checked: %(time)s") % {"time": f"{timezone.localtime():%Y-%m-%d %H:%M %Z}"}


def _trace_lines(trace: ShownTrace) -> Iterator[str]:
    for number, hop in enumerate(trace.hops, 1):
        yield f"{number}. {hop.via_label}: {_masked(hop.url)} ({hop.status or '–'})"
    yield trace.explanation
    if file := trace.download:
        yield _("Download: %(file)s") % {"file": f"{file.name} ({file.type or '–'})"}
    if trace.title:
        yield _("The page calls itself “%(title)s”.") % {"title": trace.title}


def _masked(url: Url) -> str:
    return "".join(part.text for part in url.parts)
