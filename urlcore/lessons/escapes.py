"""Which characters are escaped, or should be under RFC 3986 and RFC 3987, and why."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote, unquote

import regex

from urlcore.characters import code_point, visible
from urlcore.i18n import gettext as _
from urlcore.parsing import try_parse
from urlcore.typed.spelling import Spelling
from urlcore.url import SPECIAL_SCHEMES, Part

MAX_ROWS = 100

_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_RESERVED = frozenset(":/?#[]@!$&'()*+,;=")
_ALLOWED = _UNRESERVED | _RESERVED - set("#[]")
_TOKEN = re.compile(
    r"%[CD][0-9A-F]%[89AB][0-9A-F]|%E[0-9A-F](?:%[89AB][0-9A-F]){2}"
    r"|%F[0-4](?:%[89AB][0-9A-F]){3}|%[0-9A-F]{2}|.",
    re.IGNORECASE | re.DOTALL,
)
# Outside `ucschar` (RFC 3987, section 2.2) or forbidden by its section 4.1.
_NOT_IN_IRI = regex.compile(
    r"[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\ufff0-\ufffd\U000e0000-\U000e0fff"
    r"\u200e\u200f\u202a-\u202e]"
)
_PRIVATE_USE = regex.compile(r"\p{Co}")
_PROBES = {"path": "/a{}a", "query": "/?a{}a", "fragment": "/#a{}a"}


@dataclass(frozen=True, slots=True)
class CharacterNote:
    """`status` is `already-escaped`, `escaped` (by the browser), `replaced` or `tolerated`."""

    character: str
    code_point: str
    escape: str
    part: str
    part_label: str
    status: str
    allowed_in_uri: bool
    allowed_in_iri: bool
    explanation: str


def character_notes(spelling: Spelling, scheme: str) -> tuple[CharacterNote, ...]:
    """One note for each distinct character of each part, at most `MAX_ROWS`."""
    notes = []
    for part, token in _tokens(spelling):
        if note := _note(token, part, scheme, spelling):
            notes.append(note)
        if len(notes) == MAX_ROWS:
            break
    return tuple(notes)


def strict_uri(spelling: Spelling) -> str:
    """Escape what browsers tolerate but RFC 3986 does not, such as `|` or a lone `%`."""

    def escape(text: str) -> str:
        return _TOKEN.sub(
            lambda m: m[0] if len(m[0]) > 1 or m[0] in _ALLOWED else quote(m[0]), text
        )

    query, hash_sign, fragment = spelling.tail.partition("#")
    tail = escape(query) + hash_sign + escape(fragment)
    return str(spelling._replace(path=escape(spelling.path), tail=tail))


def _tokens(spelling: Spelling) -> Iterator[tuple[str, str]]:
    query, _hash_sign, fragment = spelling.tail.partition("#")
    for part, text in (
        ("user", spelling.userinfo[:-1].partition(":")[0]),
        ("site", "" if spelling.host.startswith("[") else spelling.host),
        ("path", spelling.path),
        ("query", query[1:]),
        ("fragment", fragment),
    ):
        for token in dict.fromkeys(_TOKEN.findall(text)):
            yield part, token


def _note(token: str, part: str, scheme: str, spelling: Spelling) -> CharacterNote | None:
    was_escaped = len(token) > 1
    character = unquote(token)[0]
    escape = token if was_escaped else quote(character, safe="")
    in_uri = character in _ALLOWED and not (part == "user" and character == "@")
    in_iri = in_uri or not (
        character.isascii()
        or _NOT_IN_IRI.match(character)
        or (part != "query" and _PRIVATE_USE.match(character))
    )
    if was_escaped:
        status, explanation = "already-escaped", _why_written_escaped(character, in_iri)
    elif part == "site" and not character.isascii():
        return None  # The lesson on labels covers these.
    elif character == "\\" and part == "path" and scheme in SPECIAL_SCHEMES:
        status, explanation = "replaced", _("A backslash is not allowed. Browsers read it as /.")
    elif _browser_escapes(character, part, scheme, spelling):
        status, explanation = "escaped", _why_not_allowed(character, in_uri, in_iri)
    elif in_uri:
        return None
    else:
        status, explanation = "tolerated", _why_not_allowed(character, in_uri, in_iri)
        if part != "site":
            explanation += " " + _("Browsers leave it as it is; stricter programs may refuse it.")
    return CharacterNote(
        visible(character),
        code_point(character),
        escape,
        part,
        Part(part, "").label,
        status,
        in_uri,
        in_iri,
        explanation,
    )


def _browser_escapes(character: str, part: str, scheme: str, spelling: Spelling) -> bool:
    """Try the character in the parser, since what it escapes depends on the part and scheme."""
    if part == "site" or (character.isalnum() and character.isascii()):
        return False
    if part == "user":
        probe = f"{scheme}://a{character}a@host/"
    elif part == "path" and spelling.scheme and not spelling.path.startswith(("/", "\\")):
        probe = f"{scheme}:a{character}a"
    else:
        probe = f"{scheme}://host{_PROBES[part].format(character)}"
    url = try_parse(probe)
    return url is not None and f"a{character}a" not in url.href


def _why_written_escaped(character: str, in_iri: bool) -> str:
    if character == "\ufffd":
        return _("This byte is not valid UTF-8. It may be data, or text in an older encoding.")
    if character in _UNRESERVED:
        return _("It needs no escape. Escaping it only makes the address harder to read.")
    if character in _RESERVED:
        return _("It can divide an address into parts. Escaped, it counts as plain data.")
    return _why_not_allowed(character, False, in_iri)


def _why_not_allowed(character: str, in_uri: bool, in_iri: bool) -> str:
    if in_uri:
        return _("RFC 3986 allows it, but browsers escape it here as a precaution.")
    if in_iri:
        return _(
            "Allowed in an IRI (RFC 3987). A URI holds only ASCII, so it needs its UTF-8 bytes."
        )
    if character == " ":
        return _("A space is never allowed, since it would end the address in running text.")
    if character == "%":
        return _("A percent sign starts an escape, so one that stands for itself is written %25.")
    if character in "[]":
        return _("Square brackets are reserved for IPv6 addresses in the host.")
    if character in "#@":
        return _("It divides an address into parts, so it may stand unescaped only once.")
    if not character.isascii() or not character.isprintable():
        return _("Not allowed even in an IRI: it is a control, direction or private character.")
    return _("RFC 3986 leaves it out, since other programs give it a meaning of their own.")
