"""From what a person typed or pasted to an address, or to the reason why not."""

import re
from dataclasses import dataclass, field

from urlcore import pasting, refusals, repairs
from urlcore.characters import code_point, well_formed
from urlcore.errors import InvalidUrl
from urlcore.i18n import gettext as _
from urlcore.parsing import explain_failure, try_parse, without_line_breaks
from urlcore.policy import DEFAULT_POLICY, MAX_LENGTH, Policy
from urlcore.spelling import SCHEME, quoted, split
from urlcore.url import Url

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_RELATIVE = re.compile(r"/(?!/)|///|\.\.?(?:[/\\]|$)|[?#\\]")
_AMID_TEXT = re.compile(
    r"[^/?#]*?(?:[\s(\[<\"'“„«]|^url:)(?:https?://|www\.)|[(<\"'“„«]", re.IGNORECASE
)
_REPAIRABLE = ("malformed", "invalid-host", "invalid-port", "scheme-not-allowed")


@dataclass(slots=True)
class Reading:
    """The record of one attempt. `text` is what the parser was, or would have been, given."""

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
    reading = Reading(text, text)
    if len(text) > MAX_LENGTH:
        reading.error = refusals.too_long()
        return reading
    if base is not None and str(base).strip():
        reading.base = read(str(base), policy, refang=refang).url
        if reading.base is None and not SCHEME.match(pasting.trim(text)):
            message = _("The base is not a complete address, such as https://example.org/page.")
            reading.error = InvalidUrl("malformed", message)
            return reading
    reading.error = _interpret(reading, policy, refang)
    if reading.error and reading.error.code in _REPAIRABLE:
        reading.error = _with_suggestion(reading.error, text, policy)
    return reading


def _interpret(reading: Reading, policy: Policy, refang: bool) -> InvalidUrl | None:
    reading.edit("replace-surrogates", well_formed(reading.text))
    reading.edit("trim", pasting.trim(reading.text))
    reading.edit("unenclose", pasting.unenclose(reading.text))
    if not reading.text and reading.base is None:
        return InvalidUrl("empty", _("Enter an address, such as https://example.org/page."))
    # A relative path may hold brackets of its own.
    if refang and (reading.base is None or SCHEME.match(reading.text)):
        reading.edit("refang", pasting.refang(reading.text))
    several = pasting.holds_several(reading.text)
    reading.edit("join-lines", without_line_breaks(reading.text))
    text = reading.text
    several = several or pasting.holds_several(text) or pasting.holds_glued(text)

    dangerous_scheme = pasting.dangerous_scheme(text)
    if dangerous_scheme:
        reading.url = try_parse(text)
        return refusals.dangerous(dangerous_scheme)
    malformed = None if reading.base else _malformed(text)
    if reading.base is None and not malformed and not pasting.has_scheme(text, policy):
        reading.edit("add-scheme", f"https://{text.removeprefix('//')}")
    if not malformed:
        reading.url = try_parse(reading.text, reading.base)

    if control := _CONTROL.search(text):
        message = _(
            "This address contains the control character %(code)s at position %(position)d."
            " Copy it again from where it came."
        )
        details = {"code": code_point(control[0]), "position": control.start() + 1}
        return InvalidUrl("control-character", message % details)
    if several or (reading.url and pasting.holds_glued(reading.url.href)):
        return refusals.several_urls()
    if reading.url is None:
        return malformed or explain_failure(reading.text)
    return refusals.refusal(reading.url, policy)


def _malformed(text: str) -> InvalidUrl | None:
    """Catch text that a browser would misread, or that adding `https://` would not mend."""
    if repairs.has_broken_start(text):
        message = _("The start of this address is mistyped. It should be https:// or http://.")
    elif text.startswith(("https://", "http://")):
        return None
    elif _RELATIVE.match(text):
        message = _(
            "This is only part of an address. Add the site, as in https://example.org/page."
        )
    elif _AMID_TEXT.match(text):
        message = _("There is other text around the address. Enter the address alone.")
    elif " " in (host := split(f"//{text}").host) and "." not in host:
        message = _("This is not a complete address. One looks like https://example.org/page.")
    else:
        return None
    return InvalidUrl("malformed", message)


def _with_suggestion(error: InvalidUrl, typed: str, policy: Policy) -> InvalidUrl:
    text = without_line_breaks(pasting.unenclose(pasting.trim(well_formed(typed))))
    for guess in repairs.guesses(text):
        attempt = Reading(guess, guess)
        if guess != text and _interpret(attempt, policy, False) is None and attempt.url:
            question = _("Did you mean %(address)s ?") % {"address": quoted(attempt.url.display)}
            return InvalidUrl(error.code, f"{error.message} {question}")
    return error
