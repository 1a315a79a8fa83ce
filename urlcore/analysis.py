"""Checks an address without using the network, and collects the findings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from urlcore.chain import ChainFindings, IsAllowed, refusal_finding
from urlcore.checks import SPELLING_CHECKS
from urlcore.errors import InvalidUrl
from urlcore.findings import Finding
from urlcore.policy import DEFAULT_POLICY, MAX_LENGTH, Policy
from urlcore.typed.reading import Reading, read
from urlcore.typed.steps import Step, steps_of
from urlcore.url import Url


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
    # `url`, the addresses wrapped in it, and the hops with theirs: each once, in order.
    chain: tuple[Url, ...] = ()
    # Addresses of other sites that those hold, and may send the visitor to.
    carried: tuple[Url, ...] = ()

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Worked out on first use, since imports analyze many addresses and never ask."""
        return steps_of(self._reading)


def analyze(
    text: str,
    base: str | Url | None = None,
    policy: Policy = DEFAULT_POLICY,
    *,
    hops: Iterable[Url] = (),
    is_allowed: IsAllowed | None = None,
) -> Analysis:
    """Explain any input, refused or not. Never raises.

    `hops` are the addresses that the input is known to lead to; the findings cover them too.
    An address for which `is_allowed` is true gets no `protected-name` warning.

    >>> [finding.code for finding in analyze("http://bank.com@mafia.net").findings]
    ['credentials', 'unencrypted']
    """
    return analysis_of(read(text, policy, base, refang=True), policy, hops, is_allowed)


def analysis_of(
    reading: Reading, policy: Policy, hops: Iterable[Url] = (), is_allowed: IsAllowed | None = None
) -> Analysis:
    as_typed = [refusal_finding(reading.error) if reading.error else None]
    if len(reading.typed) <= MAX_LENGTH:
        as_typed += (check(reading) for check in SPELLING_CHECKS)
    chain = ChainFindings(policy, is_allowed)
    if reading.url is None:
        chain.add(as_typed)
    else:
        chain.add_start(reading.url, reading.typed, as_typed)
    for hop in hops:
        chain.add_hop(hop)
    chain.add_carried()
    addresses, carried = tuple(dict.fromkeys(chain.addresses)), tuple(chain.carried)
    return Analysis(reading.url, reading.error, chain.worst_first(), reading, addresses, carried)
