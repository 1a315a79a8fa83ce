"""Whether a response is a page or a file, and the name that a browser would give the file."""

import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from urllib.parse import unquote

from urlcore import Url, executable_file, visible

from .results import Download

MAX_TEXT_LENGTH = 255

# An SVG image can run scripts, so it is read like a page.
_MARKUP_TYPES = frozenset({"text/html", "application/xhtml+xml", "image/svg+xml"})
# For these, browsers guess from the content, so the response may be shown as HTML.
_UNKNOWN_TYPES = frozenset({"", "*/*", "unknown/unknown", "application/unknown"})
PAGE_TYPES = _MARKUP_TYPES | _UNKNOWN_TYPES
_SHOWN_TYPE = re.compile(
    r"text/(plain|css)|(text|application)/((x-)?(java|ecma)script|json|xml)|image/.*"
)
# The parsers in Django and aiohttp give up on sloppy headers from which browsers still take a name.
_PARAMETER = re.compile(r'(?:^|;)\s*+([^=;]*+)(?:=\s*+(?:"((?:[^"\\]|\\.)*+)"?|([^;]*+)))?')


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].rpartition(",")[2].strip().lower()


def offered_download(url: Url, content_type: str, disposition: str) -> Download | None:
    """The file that a response with these headers offers, or None if browsers show the response."""
    kind = media_type(content_type)
    name = _given_name(disposition)
    # Browsers take any disposition that they do not know for "attachment" (RFC 6266, section 4.2).
    manner = disposition.partition(";")[0].strip().lower()
    is_attachment = manner != "inline" and re.fullmatch(r"[\w-]+", manner)
    # Code hosts give a script's name even when they only show its text.
    is_program = executable_file(name.removesuffix(".js") if kind else name)
    is_shown = kind in _MARKUP_TYPES or (
        (kind in _UNKNOWN_TYPES or _SHOWN_TYPE.fullmatch(kind)) and not is_program
    )
    if is_shown and not is_attachment:
        return None
    name = name or unquote(url.path.rpartition("/")[2])
    return Download(_printable(re.split(r"[/\\]", name)[-1]), _printable(kind))


def header_parameters(header: str) -> dict[str, str]:
    parameters: dict[str, str] = {}
    for key, quoted, plain in _PARAMETER.findall(header):
        parameters.setdefault(key.strip().lower(), re.sub(r"\\(.)", r"\1", quoted) or plain.strip())
    return parameters


def _given_name(disposition: str) -> str:
    parameters = header_parameters(disposition)
    if found := re.fullmatch(r"(?i)(utf-8|iso-8859-1)'[^']*'(.+)", parameters.get("filename*", "")):
        return unquote(found[2], found[1])
    name = parameters.get("filename", "")
    # Browsers also decode the `=?UTF-8?B?…?=` of mail headers, which could hide an extension.
    if re.fullmatch(r"(?i)(?:=\?(?:utf-8|iso-8859-1)\?[bq]\?[^?]*+\?= *+){1,20}", name):
        with suppress(HeaderParseError, ValueError):
            return str(make_header(decode_header(name)))
    return unquote(name)


def _printable(text: str) -> str:
    """Shorten in the middle and drop what hides the end, because the end says what a file is."""
    end = len(text)
    while end and (text[end - 1] in ". " or visible(text[end - 1]) != text[end - 1]):
        end -= 1
    stem, dot, extension = text[:end].rpartition(".")
    if dot:
        extension = "".join(letter for letter in extension if visible(letter) == letter)
    shown = "".join(
        letter if letter.isprintable() else "\ufffd" for letter in visible(stem + dot + extension)
    )
    if len(shown) <= MAX_TEXT_LENGTH:
        return shown
    half = MAX_TEXT_LENGTH // 2
    return f"{shown[:half]}…{shown[-half:]}"
