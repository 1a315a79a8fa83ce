"""Findings about how an address was written."""

import unicodedata
from ipaddress import IPv4Address
from urllib.parse import unquote

import regex

from urlcore.characters import INVISIBLE_CLASS, describe, excerpt
from urlcore.findings import Finding, FindingKind, Level
from urlcore.hosts.addresses import plain_address
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.typed.reading import Reading
from urlcore.typed.spelling import split
from urlcore.url import SPECIAL_SCHEMES

# Ordinary text needs some invisible characters: joiners in Persian and Indic words, joiners and
# tags inside emoji, and selectors for variant forms of ideographs.
_JOINING_SCRIPTS = (
    r"\p{scx=Arab}\p{scx=Deva}\p{scx=Beng}\p{scx=Gujr}\p{scx=Guru}\p{scx=Knda}\p{scx=Mlym}"
    r"\p{scx=Orya}\p{scx=Sinh}\p{scx=Taml}\p{scx=Telu}"
)
_HARMLESS_INVISIBLE = regex.compile(
    rf"(?<=[{_JOINING_SCRIPTS}])[\u200c\u200d]"
    r"|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}])\ufe0f?\u200d(?=\p{Extended_Pictographic})"
    r"|(?<=[\p{Extended_Pictographic}\p{Han}])\p{Variation_Selector}|\ufe0f(?=\u20e3)"
    r"|(?<=🏴)[\U000e0061-\U000e007a]{1,8}\U000e007f"
)
# These invisible characters cause a warning. Wide and no-break spaces are left out because they
# show as a gap, and control bytes other than NUL because they are ordinary data when escaped.
_SUSPICIOUS_INVISIBLE = regex.compile(
    rf"[{INVISIBLE_CLASS}--[\p{{Zs}}\p{{Cc}}\p{{Cs}}]]|[\x00\u2000-\u200a]", regex.V1
)
_OVERRIDE = regex.compile(r"[\u202d\u202e]")
_DIRECTION = regex.compile(r"\p{Bidi_Control}")


OBFUSCATED_HOST = FindingKind(
    "obfuscated-host", Level.WARNING, gettext_noop("The host is written in a disguised way.")
)


def obfuscated_host(reading: Reading) -> Finding | None:
    url = reading.url
    if url is None or url.scheme not in SPECIAL_SCHEMES:
        return None
    spelling = split(reading.text)
    typed = spelling.host if spelling.slashes or reading.base is None else ""
    ip = url.ip
    if "%" in typed:
        message = _("The host is written in %% escapes, which hides that it is %(host)s.")
    elif isinstance(ip, IPv4Address) and typed and typed.removesuffix(".") != url.host:
        message = _("“%(typed)s” is an unusual way to write the IP address %(host)s.")
    elif ip is not None and plain_address(ip) != ip:
        message = _("This IPv6 address is a roundabout way to write the IPv4 address %(plain)s.")
    elif not typed.isascii() and any(map(_stands_in_for_ascii, set(typed))):
        message = _(
            "The host is written in decorative characters, which hides that it is %(host)s."
        )
    elif typed and spelling.path.startswith("\\") and "@" in spelling.path.partition("/")[0]:
        message = _(
            "Browsers go to %(host)s, but the backslash makes other programs read another host."
        )
    else:
        return None
    details = {
        "typed": excerpt(typed),
        "host": excerpt(url.display_host),
        "plain": plain_address(ip) if ip else "",
    }
    return OBFUSCATED_HOST.finding(message % details)


def _stands_in_for_ascii(character: str) -> bool:
    """Whether this is a decorative form of an ASCII character, such as ⓐ, 𝐚 or ａ.

    Wide dots do not count, because East Asian keyboards produce them in normal typing.
    """
    plain = unicodedata.normalize("NFKC", character)
    return not character.isascii() and plain.isascii() and plain != "."


INVISIBLE_CHARACTER = FindingKind(
    "invisible-character", Level.WARNING, gettext_noop("The address has an invisible character.")
)


def invisible_character(reading: Reading) -> Finding | None:
    """Look inside escapes too, so that the stored address gets the same warning as when typed."""
    if reading.typed.isascii() and "%" not in reading.typed:
        return None
    # Look for a direction override in the untrimmed text. Trimming removes one from the ends, but
    # by then it has already reversed the text that the person saw.
    match = _OVERRIDE.search(reading.typed) or _SUSPICIOUS_INVISIBLE.search(
        _HARMLESS_INVISIBLE.sub("", unquote(reading.text))
    )
    if match is None:
        return None
    if _DIRECTION.match(match[0]):
        message = _(
            "It contains %(character)s, which cannot be seen and changes the order in which text"
            " is shown. The address may not be what it seems."
        )
    else:
        message = _("It contains %(character)s, which cannot be seen. It may not be what it seems.")
    return INVISIBLE_CHARACTER.finding(message % {"character": describe(match[0])})


CHECKS = (obfuscated_host, invisible_character)
