"""Finds the wrapped address inside a wrapper, such as a Safe Link, without using the network."""

import base64
import re
import string
from collections.abc import Callable
from urllib.parse import quote, unquote, unquote_to_bytes

from urlcore.parsing import try_parse
from urlcore.policy import MAX_LENGTH
from urlcore.url import Url
from urlcore.words import words

MAX_WRAPPERS = 10

# Google's domain endings are listed one by one, because a pattern would also match names that
# others own, such as `google.com.de`.
_GOOGLE_ENDINGS = words("""
    com cat ad ae al am at az ba be bg by ca ch cl cn cz de dk dz ee es fi fr ge gr hr hu ie iq is
    it jo kz li lk lt lu lv md me mk mn nl no pl pt ro rs ru se si sk sm sn tn
    co.cr co.id co.il co.in co.jp co.ke co.kr co.ma co.nz co.th co.tz co.ug co.uk co.uz co.ve co.za
    com.ar com.au com.bd com.bo com.br com.co com.cy com.do com.ec com.eg com.gh com.gt com.hk
    com.kw com.lb com.mt com.mx com.my com.ng com.np com.pe com.ph com.pk com.pr com.py com.qa
    com.sa com.sg com.tr com.tw com.ua com.uy com.vn
""")
_GOOGLE = rf"(?:[a-z]+\.)?google\.(?:{'|'.join(map(re.escape, sorted(_GOOGLE_ENDINGS)))})"
_PROOFPOINT = r"urldefense(?:\.proofpoint)?\.com|urldefense\.us"
_V2_ALPHABET = str.maketrans("-_", "%/")
_V3_PLACEHOLDER = re.compile(r"\*(?:\*([A-Za-z0-9_-]))?")
_V3_RUN_LENGTHS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"
_ASCII = bytes(range(128))

Extractor = Callable[[Url], Url | None]


def _as_text(data: bytes) -> str:
    """Percent-encode the bytes that are not ASCII, so that text in any encoding survives."""
    return quote(data, safe=_ASCII)


def _raw_value(url: Url, name: str) -> str:
    fields = (field.partition("=") for field in url.query.split("&"))
    return next(
        (value for key, _sign, value in fields if unquote_to_bytes(key) == name.encode()), ""
    )


def _parameter(*names: str, may_lack_scheme: bool = False) -> Extractor:
    def extract(url: Url) -> Url | None:
        found = []
        for name in names:
            text = _as_text(unquote_to_bytes(_raw_value(url, name).replace("+", " ")))
            inner = try_parse(text)
            if inner is None and may_lack_scheme and "." in text and not text.startswith("/"):
                inner = try_parse(f"http://{text}")
            if inner is not None:
                found.append(inner)
        # Prefer a value that has a host. Google's `q` may hold search words such as
        # `site:example.org`, which also parse as an address.
        return max(found, key=lambda inner: bool(inner.host), default=None)

    return extract


def _google_amp(url: Url) -> Url | None:
    rest = _as_text(unquote_to_bytes(url.path.removeprefix("/amp/")))
    text = f"https://{rest[2:]}" if rest.startswith("s/") else f"http://{rest}"
    return try_parse(f"{text}?{url.query}" if url.query else text)


def _proofpoint_v2(url: Url) -> Url | None:
    return try_parse(_as_text(unquote_to_bytes(_raw_value(url, "u").translate(_V2_ALPHABET))))


def _proofpoint_v3(url: Url) -> Url | None:
    """Unwrap Proofpoint's form `/v3/__address__;characters!…`.

    Some characters were taken out of the address and appended in base64. Each `*` in the address
    stands for the next one of them, and `**X` for several, where X encodes how many.
    """
    text, marker, rest = url.href.partition("/v3/__")[2].rpartition("__;")
    if not marker:
        return None
    try:
        data = base64.urlsafe_b64decode(rest.partition("!")[0] + "==")
    except ValueError:
        return None
    pieces = _V3_PLACEHOLDER.split(text)
    lengths = [_V3_RUN_LENGTHS.index(run) + 2 if run else 1 for run in pieces[1::2]]
    # Decoders disagree on whether the lengths count bytes or characters. Take them as bytes if they
    # add up to the number of bytes, and as characters otherwise.
    units = [bytes([byte]) for byte in data]
    if sum(lengths) != len(units):
        units = [character.encode() for character in data.decode(errors="replace")]
    if sum(lengths) > len(units):
        return None
    position = 0
    for index, length in enumerate(lengths):
        pieces[2 * index + 1] = _as_text(b"".join(units[position : position + length]))
        position += length
    return try_parse("".join(pieces))


# Each wrapper has a host pattern, a path pattern and a function that extracts the wrapped address.
# Both patterns must match in full.
_WRAPPERS: tuple[tuple[str, str, Extractor], ...] = (
    (
        r"(?:[a-z0-9-]+\.)?safelinks\.protection\.(?:outlook\.com|office365\.us|outlook\.cn)",
        r"/.*",
        _parameter("url", may_lack_scheme=True),
    ),
    (r"statics\.teams\.cdn\.office\.net", r"/evergreen-assets/safelinks/.*", _parameter("url")),
    (_PROOFPOINT, r"/v1/url", _parameter("u")),
    (_PROOFPOINT, r"/v2/url", _proofpoint_v2),
    (_PROOFPOINT, r"/v3/__.*", _proofpoint_v3),
    (_GOOGLE, r"/url", _parameter("url", "q")),
    (_GOOGLE, r"/amp/.+", _google_amp),
    (r"(?:[a-z]+\.)?(?:facebook|messenger)\.com", r"/l\.php|/flx/warn/?", _parameter("u")),
    (r"lm?\.(?:facebook|instagram|threads)\.com|l\.threads\.net", r"/", _parameter("u")),
    (r"(?:[a-z]+\.)?youtube\.com", r"/redirect/?", _parameter("q", may_lack_scheme=True)),
    (r"(?:www\.)?linkedin\.com", r"/(?:safety/go|redir/redirect)/?", _parameter("url")),
    (r"(?:www\.)?slack-redir\.net", r"/link", _parameter("url")),
    (r"steamcommunity\.com", r"/linkfilter/?", _parameter("u", "url")),
    (r"(?:www\.)?duckduckgo\.com", r"/l/?", _parameter("uddg")),
)
_ANY_WRAPPER_HOST = re.compile("|".join(host for host, _path, _extract in _WRAPPERS))


def unwrap(url: Url | str) -> Url | None:
    """The address directly inside a wrapper, or None. It is not checked against any policy.

    >>> unwrap("https://www.google.com/url?q=https%3A%2F%2Fexample.org%2Fa").href
    'https://example.org/a'
    """
    if isinstance(url, str):
        parsed = try_parse(url) if len(url) <= MAX_LENGTH else None
        return unwrap(parsed) if parsed else None
    host = url.host.removesuffix(".")
    if url.scheme not in ("http", "https") or not _ANY_WRAPPER_HOST.fullmatch(host):
        return None
    # Servers read `//%75rl` as `/url`.
    path = re.sub("//+", "/", unquote(url.path))
    for host_pattern, path_pattern, extract in _WRAPPERS:
        if re.fullmatch(host_pattern, host) and re.fullmatch(path_pattern, path, re.DOTALL):
            return extract(url)
    return None


def unwrap_all(url: Url | str) -> list[Url]:
    """The wrapped addresses, outermost first, at most `MAX_WRAPPERS` of them."""
    wrapped: list[Url] = []
    while len(wrapped) < MAX_WRAPPERS and (inner := unwrap(wrapped[-1] if wrapped else url)):
        wrapped.append(inner)
    return wrapped
