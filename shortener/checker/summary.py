"""An assessment as plain text, for a ticket or a terminal."""

from collections.abc import Iterator

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

import urlcore
from shortener.checker.defanging import defanged
from shortener.checker.messages.checking import MessageAssessment
from shortener.checker.messages.followed import left_out, to_follow
from shortener.preview.assessment import Assessment
from shortener.tracing.shown_traces import ShownTrace
from urlcore import Finding, Level, Url


def summary(assessment: Assessment, *, defang: bool) -> str:
    """`defang` spells addresses and hosts so that a ticket system makes no link of them."""
    lines = [*_lines(assessment), *_trace_lines(assessment.trace), _time_line()]
    text = "\n".join(map(urlcore.visible, lines))
    return defanged(text, assessment.addresses) if defang else text


def message_summary(message: MessageAssessment) -> str:
    """Always defanged."""
    lines = [f"{headline(message)}.", conclusion(message), *map(_finding_line, message.findings)]
    for heading, rows in message.envelope.sections:
        lines += ["", heading, *(f"{label}: {value}" for label, value in rows)]
    for number, link in enumerate(message.links, 1):
        lines += ["", _("Link %(number)d") % {"number": number}]
        if link.assessment.start is None:
            lines.append(_("Address: %(address)s") % {"address": link.excerpt})
        lines += _lines(link.assessment)
        if link.assessment.trace:
            lines += _trace_lines(link.assessment.trace)
    lines += ["", *([progress(message)] if message.links else []), _time_line()]
    known = [url for link in message.links for url in link.assessment.addresses]
    known += message.envelope.domains
    return defanged("\n".join(map(urlcore.visible, lines)), known)


def headline(message: MessageAssessment) -> str:
    if count := len(message.links):
        text = ngettext("We checked %(count)d link", "We checked %(count)d links", count)
        return text % {"count": count}
    if message.complete:
        return _("We found no links in this message")
    return _("We could not check all of this message")


def conclusion(message: MessageAssessment) -> str:
    if any(each.level != Level.NOTE for each in message.envelope.findings):
        warning = _("Its sender or an attachment gives cause for a warning.")
        return f"{warning} {_about_links(message)}" if message.links else warning
    return _about_links(message)


def _about_links(message: MessageAssessment) -> str:
    if not message.links:
        if message.complete:
            return _("That says nothing about what it asks you to do.")
        return _("We found no links in what we could read.")
    levels = [link.assessment.level for link in message.links]
    counts = {"dangers": levels.count("danger"), "warnings": levels.count("warning")}
    if any(counts.values()):
        return _("Links with a danger: %(dangers)d. With a warning: %(warnings)d.") % counts
    if not message.complete:
        return _("We could not check all of this message, so there may be other links.")
    return _("No address gave cause for a warning. That says nothing about the pages behind them.")


def progress(message: MessageAssessment) -> str:
    counts = {
        "followed": sum(link.assessment.trace is not None for link in message.links),
        "spared": len(left_out(message)),
        "waiting": len(to_follow(message)),
    }
    if not counts["followed"]:
        return _("Redirects were not followed.")
    text = _(
        "Links followed: %(followed)d. Still to follow: %(waiting)d. Addresses left out because "
        "they may work only once: %(spared)d."
    )
    return text % counts


def _lines(assessment: Assessment) -> Iterator[str]:
    if assessment.block_notice:
        yield assessment.block_notice
    if start := assessment.start:
        yield _("Address: %(address)s") % {"address": _masked(start)}
        if start.host:
            yield _("Site: %(site)s") % {"site": start.site or start.host}
    for url in assessment.wrapped:
        yield _("Wraps: %(address)s") % {"address": _masked(url)}
    for url in assessment.carried:
        yield _("Carries: %(address)s") % {"address": _masked(url)}
    if end := assessment.end:
        label = (
            _("Final site: %(site)s")
            if assessment.complete
            else _("Final site, as far as we saw: %(site)s")
        )
        yield label % {"site": end.site or end.host or f"{end.scheme}:"}
    yield from map(_finding_line, assessment.findings)
    if assessment.found_nothing:
        yield _("We found nothing unusual in the address.")


def _finding_line(finding: Finding) -> str:
    levels = {"danger": _("Danger"), "warning": _("Warning"), "note": _("Note")}
    return f"{levels[finding.level]} ({finding.code}): {finding.message}"


def _time_line() -> str:
    return _("Checked: %(time)s") % {"time": f"{timezone.localtime():%Y-%m-%d %H:%M %Z}"}


def _trace_lines(trace: ShownTrace | None) -> Iterator[str]:
    if trace is None:
        yield _("Redirects were not followed.")
        return
    for number, hop in enumerate(trace.hops, 1):
        yield f"{number}. {hop.via_label}: {_masked(hop.url)} ({hop.status or '–'})"
    yield trace.explanation
    if file := trace.download:
        yield _("Download: %(file)s") % {"file": f"{file.name} ({file.type or '–'})"}
    if trace.title:
        yield _("The page calls itself “%(title)s”.") % {"title": trace.title}


def _masked(url: Url) -> str:
    return "".join(part.text for part in url.parts)
