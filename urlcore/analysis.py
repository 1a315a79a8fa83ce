"""Checks an address without using the network, and collects the findings."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from urlcore.characters import excerpt
from urlcore.checks import ADDRESS_CHECKS, SPELLING_CHECKS
from urlcore.checks.names import lookalike_host
from urlcore.errors import InvalidUrl
from urlcore.findings import Finding, Level
from urlcore.i18n import gettext as _
from urlcore.policy import DANGEROUS_SCHEMES, DEFAULT_POLICY, MAX_LENGTH, Policy
from urlcore.typed import refusals
from urlcore.typed.reading import Reading, read
from urlcore.typed.steps import Step, steps_of
from urlcore.url import Url
from urlcore.wrappers import unwrap, unwrap_all


@dataclass(frozen=True)
class Analysis:
    """The result of `analyze`.

    `url` is set whenever a browser could parse the input, even if we refuse it, so check `error`
    before using it.
    """

    url: Url | None
    error: InvalidUrl | None
    findings: tuple[Finding, ...]
    _reading: Reading = field(repr=False, compare=False)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Worked out on first use, since imports analyze many addresses and never ask."""
        return steps_of(self._reading)


def analyze(text: str, base: str | Url | None = None, policy: Policy = DEFAULT_POLICY) -> Analysis:
    """Explain any input, refused or not. Never raises.

    >>> [finding.code for finding in analyze("http://bank.com@mafia.net").findings]
    ['credentials', 'unencrypted']
    """
    return analysis_of(read(text, policy, base, refang=True), policy)


def analysis_of(reading: Reading, policy: Policy) -> Analysis:
    by_code: dict[str, Finding] = {}
    for finding in _findings(reading, policy):
        if finding is not None:
            by_code.setdefault(finding.code, finding)
    findings = sorted(by_code.values(), key=lambda finding: -finding.level.severity)
    return Analysis(reading.url, reading.error, tuple(findings), reading)


def _findings(reading: Reading, policy: Policy) -> Iterator[Finding | None]:
    url = reading.url
    yield _as_finding(reading.error)
    if len(reading.typed) > MAX_LENGTH:
        return
    yield from (check(reading) for check in SPELLING_CHECKS)
    if url is None:
        return
    if reading.error:  # Only the first refusal is the error, but the others matter as much.
        yield from _scheme_and_login_dangers(url)
        if not policy.allow_private:
            yield _as_finding(refusals.private_host(url))
    yield from (check(url) for check in ADDRESS_CHECKS)
    yield from _wrapped_findings(url)


def _as_finding(error: InvalidUrl | None) -> Finding | None:
    if error is None:
        return None
    is_danger = error.code in ("credentials", "dangerous-scheme")
    return Finding(error.code, Level.DANGER if is_danger else Level.WARNING, error.message)


def _scheme_and_login_dangers(url: Url) -> Iterator[Finding | None]:
    if url.scheme in DANGEROUS_SCHEMES:
        yield _as_finding(refusals.dangerous(url.scheme))
    if url.username or url.password:
        yield _as_finding(refusals.credentials(url))


def _wrapped_findings(url: Url) -> Iterator[Finding]:
    """Check the wrapped addresses too, so that a trusted wrapper cannot hide a dangerous one."""
    wrapped = unwrap_all(url) if len(url.href) <= MAX_LENGTH else []
    if not wrapped:
        return
    if unwrap(wrapped[-1]):
        message = _("It is wrapped in so many other links that its destination stays hidden.")
        yield Finding("wrapped-link", Level.DANGER, message)
    message = _("%(wrapper)s only passes the visitor on. The address inside leads to %(site)s.")
    inner = wrapped[-1]
    details = {"wrapper": url.display_site, "site": excerpt(inner.display_site or inner.display)}
    yield Finding("wrapped-link", Level.WARNING, message % details)
    for address in wrapped:
        for danger in filter(None, [*_scheme_and_login_dangers(address), lookalike_host(address)]):
            message = _("About the address inside this link: %(finding)s")
            yield Finding(danger.code, danger.level, message % {"finding": danger.message})
