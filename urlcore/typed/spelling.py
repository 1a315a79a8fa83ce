"""An address as it was written, cut into pieces without judging them.

The parser only gives its result. Explaining a refusal or a disguise needs the spelling.
"""

import re
from typing import NamedTuple

from urlcore.characters import excerpt, visible
from urlcore.url import PASSWORD_MASK, SPECIAL_SCHEMES
from urlcore.words import words

SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*+):")
# Schemes in which `name:someone@host` is the ordinary form and holds no password.
MAILBOX_SCHEMES = words("""
    acct callto cid facetime facetime-audio im mailto matrix mid
    msteams news pres sip sips skype sms tag tel urn xmpp
""")

_SPECIAL_AUTHORITY = re.compile(r"([/\\]*)([^/\\?#]*)")
_OTHER_AUTHORITY = re.compile(r"(//)([^/?#]*)")
_HOST = re.compile(r"\[[^\]]*\]?[^:]*|[^:]*")
_PATH = re.compile(r"[^?#]*")
_DEFANGED_AT = re.compile(r"[\[({] ?at ?[\])}]", re.IGNORECASE)
_DELIMITER = re.compile(r"([/?#]+)")
_LEADING_SCHEME = re.compile(
    rf"\W*+(?:{'|'.join(sorted(MAILBOX_SCHEMES | SPECIAL_SCHEMES))}|hxxps?):", re.IGNORECASE
)


class Spelling(NamedTuple):
    """The pieces keep their delimiters, so joining them gives the original text.

    `tail` is the query and the fragment.
    """

    scheme: str
    slashes: str
    userinfo: str
    host: str
    port: str
    path: str
    tail: str

    def __str__(self) -> str:
        return "".join(self)


def split(text: str) -> Spelling:
    """Cut an absolute or `//` address where the WHATWG parser does."""
    scheme = match[0] if (match := SCHEME.match(text)) else ""
    name = scheme[:-1].lower()
    is_special = name in SPECIAL_SCHEMES and name != "file"
    pattern = _SPECIAL_AUTHORITY if is_special else _OTHER_AUTHORITY
    match = pattern.match(text, len(scheme))
    slashes, authority = match.groups() if match else ("", "")
    user, at_sign, server = authority.rpartition("@")
    host = _prefix(_HOST, server)
    rest = text[len(scheme) + len(slashes) + len(authority) :]
    path = _prefix(_PATH, rest)
    return Spelling(
        scheme, slashes, user + at_sign, host, server[len(host) :], path, rest[len(path) :]
    )


def _prefix(pattern: re.Pattern[str], text: str) -> str:
    return match[0] if (match := pattern.match(text)) else ""


def mask_passwords(text: str) -> str:
    """Hide what could be a password, even in text that cannot be parsed."""
    if "@" not in text and not _DEFANGED_AT.search(text):
        return text
    pieces = _DELIMITER.split(text)
    for index in range(0, len(pieces), 2):
        before = "".join(pieces[max(index - 2, 0) : index])
        if index and not before.endswith(("//", ":/")) and pieces[index - 2].strip():
            continue
        scheme = "" if index else _prefix(_LEADING_SCHEME, pieces[0])
        user, _colon, rest = pieces[index][len(scheme) :].partition(":")
        end = max([rest.rfind("@"), *(match.start() for match in _DEFANGED_AT.finditer(rest))])
        if end > 0:
            pieces[index] = f"{scheme}{user}:{PASSWORD_MASK}{rest[end:]}"
    return "".join(pieces)


def shown(text: str) -> str:
    """Typed text for a page, with passwords masked and invisible characters spelled out."""
    return visible(mask_passwords(text))


def quoted(text: str) -> str:
    """Like `shown`, but cut short so that it can be quoted in a message."""
    return excerpt(mask_passwords(text), 200)
