"""International host names, as browsers (UTS #46), IDNA2008 and IDNA2003 read them."""

import ada_url
import idna

from urlcore.characters import describe
from urlcore.i18n import gettext as _

# The characters that IDNA2003 maps away and today's browsers keep: UTS #46, table 1.
DEVIATIONS = "ßς\u200c\u200d"


def is_international(host: str) -> bool:
    return host.startswith("xn--") or ".xn--" in host


def unicode_name(host: str) -> str:
    """Decode each Punycode label. One that is invalid or too long for DNS stays as it is."""
    if not is_international(host):
        return host
    return ".".join(
        ada_url.idna.decode(label) if len(label) <= 63 else label for label in host.split(".")
    )


def idna2008_problem(label: str) -> str | None:
    """Why IDNA2008 forbids this Punycode label, or None if it does not.

    Registries must follow IDNA2008, but browsers open some names that it forbids.
    """
    if not label.startswith("xn--"):
        return None
    decoded = unicode_name(label)
    if decoded == label:
        return _("It starts with xn-- but does not encode a valid international name.")
    try:
        idna.check_label(decoded)
    except idna.IDNAError as error:
        if error.codepoint is not None:
            character = describe(chr(error.codepoint))
            return _("The character %(character)s is not allowed there.") % {"character": character}
        if isinstance(error, idna.IDNABidiError):
            return _("It mixes writing directions in a way that is not allowed.")
        return _("A hyphen or an accent stands where it is not allowed.")
    return None


def idna2003_name(name: str) -> str | None:
    """The host that older software (IDNA2003) visits for a Unicode name; None if it refuses."""
    if len(name) > 253:  # Python's Nameprep and Punycode take quadratic time.
        return None
    try:
        return name.encode("idna").decode("ascii").lower()
    except UnicodeError:
        return None
