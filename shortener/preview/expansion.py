"""Checking any address, for /expand, the API and the command."""

from dataclasses import asdict

from asgiref.sync import async_to_sync

from shortener.core.waiting import MAX_WAITING, Turns, release_connection
from shortener.fetcher import Outcome
from shortener.identity.actors import Actor
from shortener.links.destinations import analyze, findings_for
from shortener.preview import following
from shortener.preview.messages.checking import MessageVerdict
from shortener.preview.shown_traces import ShownTrace
from shortener.preview.summary import message_summary, summary
from shortener.preview.verdict import ChainVerdict, verdict_on
from shortener.screening import ratelimits
from urlcore import Finding

# Each trace keeps one of the worker's threads for up to ten seconds.
_traces = Turns(at_once=MAX_WAITING, waiting=0)


def expand(text: str, *, by: Actor, base: str = "", follow: bool = False) -> ChainVerdict:
    """Only `follow` uses the network, and only it can raise a `Refusal`, for too many traces."""
    if not (follow and (url := analyze(text, base).url)):
        return verdict_on(text, base)
    ratelimits.spend(ratelimits.FOLLOW, by)
    release_connection()
    with _traces.take():
        found = async_to_sync(following.follow)(url)
    return verdict_on(text, base, ShownTrace(found))


def as_json(verdict: ChainVerdict) -> dict[str, object]:
    start, trace = verdict.start, verdict.trace
    return {
        "url": start and start.href,
        "site": start and start.site,
        "level": verdict.level,
        "findings": _findings_json(verdict.findings),
        "block_notice": verdict.block_notice,
        "unwrapped": [url.href for url in verdict.wrapped],
        "carried": [url.href for url in verdict.carried],
        "hops": [
            {
                "url": hop.url.href,
                "status": hop.status,
                "via": hop.via,
                "findings": _findings_json(findings_for(hop.url.href)),
            }
            for hop in (trace.hops if trace else [])
        ],
        "final_url": verdict.end and verdict.end.href,
        "outcome": trace.found.outcome if trace else Outcome.NOT_FOLLOWED,
        "complete": verdict.complete,
        "explanation": trace and trace.explanation,
        "title": trace and trace.title,
        "download": trace and trace.download and asdict(trace.download),
        "summary": summary(verdict, defang=True),
    }


def message_as_json(verdict: MessageVerdict) -> dict[str, object]:
    return {
        "level": verdict.level,
        "summary": message_summary(verdict),
        "links": [as_json(link.verdict) for link in verdict.links],
        "complete": verdict.complete,
        "findings": _findings_json(verdict.findings),
    }


def _findings_json(findings: list[Finding]) -> list[dict[str, str]]:
    return [asdict(finding) for finding in findings]
