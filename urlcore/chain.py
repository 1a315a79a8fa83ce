"""The findings for a whole chain: an address, those wrapped in it, and the hops of a trace."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from urlcore.characters import excerpt
from urlcore.checks import address_findings
from urlcore.checks.protected import PROTECTED_NAME
from urlcore.errors import InvalidUrl
from urlcore.findings import Finding, FindingKind, Level
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.policy import DANGEROUS_SCHEMES, MAX_LENGTH, Policy
from urlcore.typed import refusals
from urlcore.url import Url
from urlcore.wrappers import (
    broken_wrapper,
    carried_addresses,
    is_gateway,
    shows_copy,
    unwrap,
    unwrap_all,
)

# Each hop of a hostile chain could carry ten more addresses.
MAX_CARRIED = 20

# Says whether the operator has vouched for an address.
IsAllowed = Callable[[Url], bool]


class ChainFindings:
    """Collects findings address by address, and gives each kind of finding once."""

    def __init__(self, policy: Policy, is_allowed: IsAllowed | None) -> None:
        self._policy, self._is_allowed = policy, is_allowed
        self.addresses: list[Url] = []
        self.carried: list[Url] = []
        # By code, then by the message as the check wrote it, so that a repeat is recognised
        # wherever in the chain it was found.
        self._found: dict[str, dict[str, Finding]] = defaultdict(dict)

    def add(self, findings: Iterable[Finding | None], wording: str = "%(finding)s") -> None:
        """Add the findings about one address. The first of each code counts."""
        by_code: dict[str, Finding] = {}
        for finding in filter(None, findings):
            by_code.setdefault(finding.code, finding)
        for code, finding in by_code.items():
            worded = replace(finding, message=wording % {"finding": finding.message})
            self._found[code].setdefault(finding.message, worded)

    def add_start(self, url: Url, typed: str, as_typed: Iterable[Finding | None]) -> None:
        self.addresses.append(url)
        self.add([*as_typed, *self._findings_at(url, typed)])
        self._add_wrapped(url, "%(finding)s")

    def add_hop(self, url: Url) -> None:
        if url not in self.addresses:
            wording = _("On the way: %(finding)s")
            self.addresses.append(url)
            self.add(self._findings_at(url), wording)
            self._add_wrapped(url, wording)

    def add_carried(self) -> None:
        """Archives and sign-in pages carry addresses honestly, so none of these is a danger."""
        carriers = {
            inner: url
            for url in reversed(self.addresses)
            if len(url.href) <= MAX_LENGTH
            for inner in reversed(carried_addresses(url))
        }
        self.carried = list(reversed(carriers))[:MAX_CARRIED]
        for carried in self.carried:
            if carried in self.addresses:
                continue
            self.add([_may_lead_on(carriers[carried], carried)])
            for url in (carried, *unwrap_all(carried)):
                serious = (each for each in self._findings_at(url) if each.level != Level.NOTE)
                warnings = (replace(each, level=Level.WARNING) for each in serious)
                self.add(warnings, _("About an address that it carries: %(finding)s"))

    def worst_first(self) -> tuple[Finding, ...]:
        merged = []
        for code, by_message in self._found.items():
            same = sorted(by_message.values(), key=_worst_first)
            merged.append(Finding(code, same[0].level, " ".join(each.message for each in same)))
        return tuple(sorted(merged, key=_worst_first))

    def _add_wrapped(self, url: Url, wording: str) -> None:
        """Check the wrapped addresses too, so that a trusted wrapper cannot hide a bad one."""
        if not (wrapped := unwrap_all(url) if len(url.href) <= MAX_LENGTH else []):
            return
        self.add([_wrapping(url, wrapped)], wording)
        for inner in wrapped:
            self.addresses.append(inner)
            self.add(self._findings_at(inner), _("About the address inside this link: %(finding)s"))

    def _findings_at(self, url: Url, typed: str = "") -> Iterator[Finding]:
        if error := refusals.refusal(url, self._policy):
            yield from map(refusal_finding, [error, *_further_refusals(url, self._policy)])
        for finding in address_findings(url, self._policy):
            # The operator's own name on another site is often the operator's, too.
            if not (
                finding.code == PROTECTED_NAME.code and self._is_allowed and self._is_allowed(url)
            ):
                yield finding
        if damage := broken_wrapper(url, typed):
            yield damage


def refusal_finding(error: InvalidUrl) -> Finding:
    return Finding(error.code, FindingKind.of(error.code).level, error.message)


def _worst_first(finding: Finding) -> int:
    return -finding.level.severity


def _further_refusals(url: Url, policy: Policy) -> Iterator[InvalidUrl]:
    """An address is refused for its first fault only, but these matter whichever comes first."""
    if url.scheme in DANGEROUS_SCHEMES:
        yield refusals.dangerous(url.scheme)
    if url.username or url.password:
        yield refusals.credentials(url)
    if not policy.allow_private and (private := refusals.private_host(url)):
        yield private


WRAPPED_LINK = FindingKind(
    "wrapped-link",
    Level.WARNING,
    gettext_noop("The address passes visitors on to another inside it."),
)


def _wrapping(wrapper: Url, wrapped: list[Url]) -> Finding:
    *between, innermost = wrapped
    if unwrap(innermost):
        message = _("It is wrapped in so many other links that its destination stays hidden.")
        return WRAPPED_LINK.finding(message, Level.DANGER)
    message = _("%(wrapper)s only passes the visitor on. The address inside leads to %(site)s.")
    if shows_copy(wrapper):
        message = _("%(wrapper)s only shows a copy of another page. That page is at %(site)s.")
    site = excerpt(innermost.display_site or innermost.display)
    details = {"wrapper": wrapper.display_site, "site": site}
    is_routine = all(map(is_gateway, [wrapper, *between]))
    return WRAPPED_LINK.finding(message % details, Level.NOTE if is_routine else None)


CARRIED_ADDRESS = FindingKind(
    "carried-address", Level.NOTE, gettext_noop("The address holds that of another site.")
)


def _may_lead_on(carrier: Url, carried: Url) -> Finding:
    message = _("The address at %(site)s carries one at %(other)s, and may send the visitor there.")
    details = {"site": excerpt(carrier.display_site), "other": excerpt(carried.display_site)}
    return CARRIED_ADDRESS.finding(message % details)
