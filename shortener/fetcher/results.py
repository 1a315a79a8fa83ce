"""What a trace found, and the sentences that explain it to a visitor."""

from dataclasses import dataclass
from enum import StrEnum

from django.utils.translation import gettext as _


class Outcome(StrEnum):
    ARRIVED = "arrived"
    NOT_FOLLOWED = "not-followed"
    LOOP = "loop"
    TOO_MANY_HOPS = "too-many-hops"
    REFUSED = "refused"
    UNREACHABLE = "unreachable"


@dataclass(frozen=True, slots=True)
class Hop:
    url: str
    status: int | None  # None if it was not requested or did not answer
    via: str  # start, redirect, refresh or meta-refresh


@dataclass(frozen=True, slots=True)
class Trace:
    hops: tuple[Hop, ...]
    outcome: Outcome
    reason: str = ""
    title: str = ""

    @property
    def final_url(self) -> str:
        return self.hops[-1].url


class Halt(Exception):
    """Raised to end a trace or a download before it has arrived at a page."""

    def __init__(self, outcome: Outcome, reason: str = "") -> None:
        super().__init__(outcome, reason)
        self.outcome = outcome
        self.reason = reason


def explain(outcome: Outcome | str, reason: str = "") -> str:
    """A translated sentence that explains the reason, or the outcome if the reason is unknown."""
    reasons = {
        "off": _("This service is set not to follow links."),
        "scheme": _("We follow only http and https addresses, so we stopped here."),
        "address-not-allowed": _(
            "This address is on a network that this service may not connect to."
        ),
        "port-not-allowed": _("We connect only to the usual web ports, and this uses another."),
        "too-long": _("The link leads to an address that is too long to follow."),
        "bad-location": _("The site redirects, but does not give one valid address to go to."),
        "bad-response": _("The site sent an answer that we could not read."),
        "busy": _("We are checking too many links right now; try again in a minute."),
        "connection": _("We could not connect to the site, or it closed the connection."),
        "dns": _("We could not find a server with this name."),
        "timeout": _("The site took too long to answer."),
        "tls": _(
            "We could not make a secure connection; the site's certificate may be "
            "expired, untrusted or meant for another name."
        ),
    }
    outcomes = {
        Outcome.ARRIVED: _("We followed the link to its end, without running any scripts."),
        Outcome.NOT_FOLLOWED: _("We did not request this address."),
        Outcome.LOOP: _("The redirects lead back to an earlier address, in a loop."),
        Outcome.TOO_MANY_HOPS: _("The link redirects too many times, so we stopped."),
        Outcome.REFUSED: _("The link leads to an address that we do not connect to."),
        Outcome.UNREACHABLE: _("We could not reach the site."),
    }
    return reasons.get(reason) or outcomes[Outcome(outcome)]
