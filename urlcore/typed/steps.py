"""Lists the changes that turn what was typed into the normal form, one at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from urlcore.hosts.hostnames import unicode_name
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.parsing import parse
from urlcore.typed.reading import Reading
from urlcore.typed.spelling import shown, split
from urlcore.url import SPECIAL_SCHEMES, Url

_TITLES = {
    "replace-surrogates": gettext_noop("Replaced broken characters"),
    "trim": gettext_noop("Removed blanks and invisible characters from the ends"),
    "unenclose": gettext_noop("Removed the enclosing brackets or quotation marks"),
    "refang": gettext_noop("Restored an address that was written so that it cannot be clicked"),
    "join-lines": gettext_noop("Removed tabs and line breaks"),
    "add-scheme": gettext_noop("Added the missing https://"),
    "resolve": gettext_noop("Completed the address from the base"),
    "lowercase-scheme": gettext_noop("Wrote the scheme in small letters"),
    "slashes": gettext_noop("Corrected the slashes"),
    "userinfo": gettext_noop("Tidied the user name and password"),
    # xgettext:no-python-format
    "decode-host": gettext_noop("Decoded the % escapes in the host"),
    "ip-address": gettext_noop("Wrote the IP address in its usual form"),
    "lowercase-host": gettext_noop("Wrote the host in small letters"),
    "map-host": gettext_noop("Replaced characters in the host with their standard forms"),
    "punycode": gettext_noop("Wrote the international name in ASCII (Punycode)"),
    "default-port": gettext_noop("Removed the port, which is the default"),
    "port": gettext_noop("Wrote the port without leading zeros"),
    "empty-path": gettext_noop("Added the / that stands for the home page"),
    "dot-segments": gettext_noop("Followed . and .. in the path"),
    "escape": gettext_noop("Escaped characters that an address cannot hold as they are"),
    "serialize": gettext_noop("Wrote the address in its standard form"),
}
_DOT_SEGMENT = re.compile(r"/(?:\.|%2e){1,2}(?:/|$)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Step:
    """One change. Passwords are masked and invisible characters spelled out."""

    code: str
    title: str
    before: str
    after: str


def steps_of(reading: Reading) -> tuple[Step, ...]:
    edits = list(reading.edits)
    if reading.url is not None:
        before = reading.text
        for code, after in _parser_stages(reading, reading.url):
            if after != before:
                edits.append((code, before, after))
                before = after
    return tuple(Step(code, _(_TITLES[code]), shown(old), shown(new)) for code, old, new in edits)


def _parser_stages(reading: Reading, url: Url) -> Iterator[tuple[str, str]]:
    """Yield a code and the resulting text for each change that the parser made.

    The parser gives only its final result. To show stages, replace the typed pieces with the parsed
    ones, one at a time, until the text equals `href`.
    """
    now, final = split(reading.text), split(url.href)
    if reading.base and not (now.scheme and now.slashes):
        yield "resolve", url.href
        return
    yield "lowercase-scheme", str(now := now._replace(scheme=final.scheme))
    if url.scheme in SPECIAL_SCHEMES:
        now = now._replace(slashes=final.slashes, path=now.path.replace("\\", "/"))
        yield "slashes", str(now)
        yield "decode-host", str(now := now._replace(host=unquote(now.host)))
    yield "userinfo", str(now := now._replace(userinfo=final.userinfo))
    if url.ip is not None:
        yield "ip-address", str(now := now._replace(host=final.host))
    elif url.scheme in SPECIAL_SCHEMES and now.host != final.host:
        mapped = final.host if now.host.isascii() else unicode_name(final.host)
        code = "lowercase-host" if now.host.lower() == mapped else "map-host"
        yield code, str(now := now._replace(host=mapped))
        yield "punycode", str(now := now._replace(host=final.host))
    yield "port" if final.port else "default-port", str(now := now._replace(port=final.port))
    if not now.path:
        yield "empty-path", str(now := now._replace(path=final.path))
    elif url.path.startswith("/") and _DOT_SEGMENT.search(now.path):
        # The parser escapes each segment before it looks for dots.
        segments = (parse(f"{url.scheme}://h/_{each}_").path[2:-1] for each in now.path.split("/"))
        yield "escape", str(now := now._replace(path="/".join(segments), tail=final.tail))
        yield "dot-segments", str(now := now._replace(path=final.path))
    yield "escape", str(now._replace(path=final.path, tail=final.tail))
    yield "serialize", url.href
