"""What a trace found, and the sentences that explain it to a visitor."""

from dataclasses import dataclass
from enum import StrEnum

from django.utils.translation import gettext_lazy as _

from urlcore import PageFacts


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
    via: str  # start, redirect, refresh, meta-refresh, script or frame


@dataclass(frozen=True, slots=True)
class Download:
    """A file that the last hop sent instead of a page. Either field is empty if it is unknown."""

    name: str
    type: str


@dataclass(frozen=True, slots=True)
class Trace:
    hops: tuple[Hop, ...]
    outcome: Outcome
    reason: str = ""
    title: str = ""
    obstacle: str = ""  # Why we could not see beyond the page at which we arrived.
    download: Download | None = None
    page: PageFacts | None = None  # Only if the last page asks for a secret.

    @property
    def final_url(self) -> str:
        return self.hops[-1].url

    @property
    def complete(self) -> bool:
        """Whether we reached a page that answered 2xx and gave no sign of leading on."""
        answered = 200 <= (self.hops[-1].status or 0) < 300
        return self.outcome == Outcome.ARRIVED and answered and not self.obstacle

    @property
    def was_off(self) -> bool:
        """Whether fetching was switched off, so that this says nothing about any page."""
        return self.reason == "off"


class Halt(Exception):
    """Raised to end a trace or a download before it has arrived at a page."""

    def __init__(self, outcome: Outcome, reason: str = "") -> None:
        super().__init__(outcome, reason)
        self.outcome = outcome
        self.reason = reason


_REASONS = {
    "off": _("This service is set not to follow links."),
    "scheme": _("We follow only http and https addresses, so we stopped here."),
    "address-not-allowed": _("This address is on a network that this service may not connect to."),
    "port-not-allowed": _("We connect only to the usual web ports, and this uses another."),
    "too-long": _("The link leads to an address that is too long to follow."),
    "bad-location": _("The site redirects, but does not give one valid address to go to."),
    "bad-response": _("The site sent an answer that we could not read."),
    "busy": _("We are checking too many links right now; try again in a minute."),
    "connection": _("We could not connect to the site, or it closed the connection."),
    "dns": _("We could not find a server with this name."),
    "our-network": _("We could not connect to the site because of a fault on our side."),
    "overloaded": _("The page asked too much of our browser, so we closed it."),
    "timeout": _("The site took too long to answer."),
    "tls": _(
        "We could not make a secure connection; the site's certificate may be "
        "expired, untrusted or meant for another name."
    ),
}
_OUTCOMES = {
    Outcome.ARRIVED: _("We followed the link to its end, without running any scripts."),
    Outcome.NOT_FOLLOWED: _("We did not request this address."),
    Outcome.LOOP: _("The redirects lead back to an earlier address, in a loop."),
    Outcome.TOO_MANY_HOPS: _("The link redirects too many times, so we stopped."),
    Outcome.REFUSED: _("The link leads to an address that we do not connect to."),
    Outcome.UNREACHABLE: _("We could not reach the site."),
}
_OBSTACLES = {
    "bot-wall": _("We could not see further: the site turns away automated visits like ours."),
    "sign-in": _("We could not see further: the site asks visitors to sign in first."),
    "server-error": _("We could not see further: the site's server reported an error."),
    "error-page": _("We could not see further: the site did not send the page we asked for."),
    "shortener": _(
        "We could not see further: this is a link shortener, and it did not redirect us."
    ),
    "script": _(
        "We could not see further: a script on this page may send visitors elsewhere, and we "
        "do not run scripts."
    ),
    "refresh": _("We could not see further: visitors may stay on this page or be sent on."),
    "frame": _("We could not see further: this page shows other pages in frames."),
    "unread": _("We could not see further: we could read only the beginning of this page."),
}


def explain(outcome: Outcome | str, reason: str = "", obstacle: str = "") -> str:
    """A translated sentence for the obstacle, or else the reason, or else the outcome."""
    if obstacle:
        return str(_OBSTACLES.get(obstacle, _("We could not see further than this page.")))
    return str(_REASONS.get(reason, _OUTCOMES[Outcome(outcome)]))
