"""Turns what a person typed or pasted into an address, or into the reason for refusing it."""

import re
from dataclasses import dataclass, field

from urlcore.characters import INVISIBLE, code_point, well_formed
from urlcore.errors import InvalidUrl
from urlcore.i18n import gettext as _
from urlcore.parsing import explain_failure, try_parse, without_line_breaks
from urlcore.policy import DEFAULT_POLICY, MAX_LENGTH, Policy
from urlcore.typed import pasting, refusals, repairs
from urlcore.typed.spelling import SCHEME, quoted, split
from urlcore.url import Url

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_RELATIVE = re.compile(r"/(?!/)|///|\.\.?(?:[/\\]|$)|[?#\\]")
_AMID_TEXT = re.compile(
    r"[^/?#]*?(?:[\s(\[<\"'“„«]|^url:)(?:https?://|www\.)|[(<\"'“„«]", re.IGNORECASE
)
_ON_A_LATER_LINE = re.compile(r"[^/?#]*[\r\n\t]https?://", re.IGNORECASE)
_MAX_HOST_LETTERS = 4 * 253  # Up to four code points compose into one letter.
_REPAIRABLE = ("malformed", "invalid-host", "invalid-port", "scheme-not-allowed")


@dataclass(slots=True)
class Reading:
    """One attempt to turn typed text into an address, with each clean-up that was applied.

    `text` is the cleaned text. The parser gets it, unless the input is refused before that.
    """

    typed: str
    text: str
    base: Url | None = None
    url: Url | None = None
    error: InvalidUrl | None = None
    edits: list[tuple[str, str, str]] = field(default_factory=list)

    def edit(self, code: str, text: str) -> None:
        if text != self.text:
            self.edits.append((code, self.text, text))
            self.text = text


def normalize(text: str, policy: Policy = DEFAULT_POLICY) -> Url:
    """What a person typed or pasted, as a safe destination. Raises `InvalidUrl`.

    >>> normalize(" <www.müller.de> ").href
    'https://www.xn--mller-kva.de/'
    """
    reading = read(text, policy)
    if reading.error is None and reading.url is not None:
        return reading.url
    raise reading.error or explain_failure(text)


def read(
    text: str, policy: Policy, base: str | Url | None = None, *, refang: bool = False
) -> Reading:
    if len(text) > MAX_LENGTH:
        return Reading(text, text, error=refusals.too_long())
    base_url = None
    if base is not None and str(base).strip():
        base_url = read(str(base), policy, refang=refang).url
        if base_url is None and not SCHEME.match(pasting.trim(text)):
            message = _("The base is not a complete address, such as https://example.org/page.")
            return Reading(text, well_formed(text), error=InvalidUrl("malformed", message))
    reading = _attempt(text, policy, base_url, refang=False)
    # Undo defanging (`hxxp`, `[.]`) only if the text is unusable as it stands. Otherwise the same
    # text could be read as two different addresses.
    if refang and reading.error and reading.error.code in _REPAIRABLE:
        reading = _attempt(text, policy, base_url, refang=True)
    if reading.error and reading.error.code in _REPAIRABLE:
        reading.error = _with_suggestion(reading.error, text, policy)
    return reading


def _attempt(text: str, policy: Policy, base: Url | None, *, refang: bool) -> Reading:
    reading = Reading(text, text, base)
    reading.edit("replace-surrogates", well_formed(text))
    reading.edit("trim", pasting.trim(reading.text))
    reading.edit("unenclose", pasting.unenclose(reading.text))
    if refang:
        reading.edit("refang", pasting.refang(reading.text))
    reading.error = _interpret(reading, policy)
    return reading


def _interpret(reading: Reading, policy: Policy) -> InvalidUrl | None:
    if not reading.text and reading.base is None:
        return InvalidUrl("empty", _("Enter an address, such as https://example.org/page."))
    several = pasting.holds_several(reading.text)
    # Check this before joining the lines: afterwards, "Title" and the "https:" on the next line
    # would look like one unknown scheme.
    follows_a_line = _ON_A_LATER_LINE.match(reading.text) is not None
    reading.edit("join-lines", without_line_breaks(reading.text))
    text = reading.text
    several = several or pasting.holds_several(text) or pasting.holds_run_together(text)

    if dangerous_scheme := pasting.dangerous_scheme(text):
        reading.url = try_parse(text)
        return refusals.dangerous(dangerous_scheme)
    malformed = None if reading.base else _malformed(text, follows_a_line)
    if reading.base is None and not malformed and not pasting.has_scheme(text, policy):
        reading.edit("add-scheme", f"https://{text.removeprefix('//')}")
    if _has_overlong_host(reading.text):
        return refusals.host_too_long()
    if not malformed:
        reading.url = try_parse(reading.text, reading.base)

    if control := _CONTROL.search(text):
        message = _(
            "This address contains the control character %(code)s at position %(position)d."
            " Copy it again from where it came."
        )
        details = {"code": code_point(control[0]), "position": control.start() + 1}
        return InvalidUrl("control-character", message % details)
    # Parsing can turn the text into what looks like two addresses run together. Refuse that now,
    # because an address that we accept must be accepted again when it is read back.
    if several or (reading.url and pasting.holds_run_together(reading.url.href)):
        return refusals.several_urls()
    if reading.url is None:
        return malformed or explain_failure(reading.text)
    return _malformed_start(reading.url.href) or refusals.refusal(reading.url, policy)


def _has_overlong_host(text: str) -> bool:
    """Whether the host could never fit in DNS.

    Such a host must not reach the parser, because its Punycode encoding takes quadratic time.
    """
    if text.isascii():
        return False
    letters = INVISIBLE.sub("", split(text).host)
    return sum(not letter.isascii() for letter in letters) > _MAX_HOST_LETTERS


def _malformed_start(text: str) -> InvalidUrl | None:
    if not repairs.has_broken_start(text):
        return None
    message = _("The start of this address is mistyped. It should be https:// or http://.")
    return InvalidUrl("malformed", message)


def _malformed(text: str, follows_a_line: bool) -> InvalidUrl | None:
    """Catch text that a browser would misread, or that adding `https://` would not mend."""
    if (error := _malformed_start(text)) or text.startswith(("https://", "http://")):
        return error
    if _RELATIVE.match(text):
        message = _(
            "This is only part of an address. Add the site, as in https://example.org/page."
        )
    elif follows_a_line or _AMID_TEXT.match(text):
        message = _("There is other text around the address. Enter the address alone.")
    elif " " in (host := split(f"//{text}").host) and "." not in host:
        message = _("This is not a complete address. One looks like https://example.org/page.")
    else:
        return None
    return InvalidUrl("malformed", message)


def _with_suggestion(error: InvalidUrl, typed: str, policy: Policy) -> InvalidUrl:
    text = without_line_breaks(pasting.unenclose(pasting.trim(well_formed(typed))))
    for guess in repairs.guesses(text):
        if guess == text:
            continue
        attempt = _attempt(guess, policy, None, refang=False)
        if attempt.url and not attempt.error:
            question = _("Did you mean %(address)s ?") % {"address": quoted(attempt.url.display)}
            return InvalidUrl(error.code, f"{error.message} {question}")
    return error
