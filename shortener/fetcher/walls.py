"""Recognises a page that stands in front of the real one: a check for bots, or a sign-in form.

Articles mention the same words and have login boxes, so every sign counts only on a short page.
"""

import re
from collections.abc import Sequence

from urlcore import Url

from .markup import Element

# Cloudflare, AWS WAF and Vercel mark their challenges with these headers.
BOT_WALL_HEADERS = (b"cf-mitigated", b"x-amzn-waf-action", b"x-vercel-mitigated")

# The most text, in bytes, that a page may have for each kind of sign to count.
_NOTICE = 400
_SHORT_PAGE = 1200
_FORM_WITH_SMALL_PRINT = 3000

_BOT_HEADING = re.compile(
    r"just a moment|nur einen moment|one moment,? please|one more step|attention required"
    r"|access to this page has been denied|pardon our interruption|ddos-guard"
    r"|(?:vercel )?security check(?:point)?|(?:ro)?bot (?:check|verification)|human verification"
    r"|captcha|sicherheits(?:über)?prüfung|client challenge"
)
_BOT_PHRASE = re.compile(
    r"(?:verify|verifying|confirm|prove|sure) (?:that )?you(?: are|['’]re) (?:a )?"
    r"(?:human|not a (?:ro)?bot)|are you a (?:human|robot)|(?:checking|verifying) your browser"
    r"|enable javascript and cookies to continue|unusual traffic from your|incapsula incident"
    r"|dass sie (?:ein mensch|kein (?:ro)?bot(?:er)?) sind|errors\.edgesuite\.net"
)
_BOT_RESOURCE = re.compile(
    r"captcha-delivery\.com|px-captcha|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)"
    r"|orchestrate/chl_page|anubis_challenge|/errors/validateCaptcha"
)
_CAPTCHA = re.compile("g-recaptcha|h-captcha|cf-turnstile")

_SIGN_IN = r"(?:sign|log)[ _-]?(?:in|on)"
_SIGN_IN_HEADING = re.compile(
    rf"(?:please |\w+ )?{_SIGN_IN}(?: (?:to|with|or) .*| required| page)?|single sign-on"
    r"|(?:bitte )?(?:anmelden|einloggen)(?: (?:bei|mit|oder) .*)?|bei .* anmelden"
    r"|anmeldung(?: erforderlich)?|(?:authentication|password) required|connexion|iniciar sesión"
)
_SIGN_IN_PHRASE = re.compile(
    rf"{_SIGN_IN} to (?:continue|view|see|read|access)|(?:must|need to) (?:be )?(?:sign|logg?)"
    r"(?:ed)? ?in|melden sie sich an, um|müssen (?:sich anmelden|angemeldet sein)"
)
_SIGN_IN_PATH = re.compile(rf"/(?:wp-|service)?(?:{_SIGN_IN}|sso|authorize|authwall)(?:[/.;]|$)")


def wall(url: Url, elements: Sequence[Element], text: str, headings: Sequence[str]) -> str:
    """The obstacle that this page is, or an empty string if it is no wall."""
    size = len(text.encode())
    if size > _FORM_WITH_SMALL_PRINT:
        return ""
    text = text.lower()
    # A title often joins the page's name and the site's, as in "Sign in – Example".
    names = [
        part.strip(" .…!")
        for heading in headings
        for part in re.split(r" [-–—|·•/] |: ", heading.lower())
    ]
    fields = [each.attributes.get("type", "").lower() for each in elements if each.name == "input"]
    asks = any(kind in ("", "text", "email", "password") for kind in fields)
    is_notice = size < _NOTICE and not any(element.name == "article" for element in elements)

    if size < _SHORT_PAGE:
        markup = " ".join(value for each in elements for value in each.attributes.values())
        if (
            any(map(_BOT_HEADING.fullmatch, names))
            or _BOT_RESOURCE.search(markup)
            or (size < 2 * _NOTICE and _BOT_PHRASE.search(" ".join((*names, text))))
            or (is_notice and not asks and _CAPTCHA.search(markup))
        ):
            return "bot-wall"

    is_named = any(map(_SIGN_IN_HEADING.fullmatch, names))
    is_at_sign_in = bool(_SIGN_IN_PATH.search(url.path.lower()))
    if "password" in fields:
        is_wall = is_notice or is_named or is_at_sign_in
    else:
        # Many services ask for the user name first, or only offer a button for single sign-on.
        is_wall = (is_notice and (is_named or bool(_SIGN_IN_PHRASE.search(text)))) or (
            size < _SHORT_PAGE and (is_named + is_at_sign_in + asks >= 2)
        )
    if is_wall:
        return "sign-in"
    # These words do not say whether the site refuses only bots, or everyone.
    return "error-page" if is_notice and "access denied" in names else ""
