"""The ways in which an address is written inside another."""

import base64
import re
import string
from collections.abc import Callable
from urllib.parse import quote, unquote_to_bytes

from urlcore.queries import query_pairs
from urlcore.url import Url

_ASCII = bytes(range(128))
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]*")
_AMPERSAND = re.compile(r"&(?:amp|#0*38|#x0*26);", re.IGNORECASE)
_V2_ALPHABET = str.maketrans("-_", "%/")
_V3_PLACEHOLDER = re.compile(r"\*(?:\*([A-Za-z0-9_-]))?")
_V3_RUN_LENGTHS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"


def as_text(data: bytes) -> str:
    """Percent-encode the bytes that are not ASCII, so that text in any encoding survives."""
    return data.decode() if data.isascii() else quote(data, safe=_ASCII)


def unescape(text: str) -> str:
    return as_text(unquote_to_bytes(text)) if "%" in text else text


def from_base64(text: str) -> bytes:
    """Decode as far as the text is base64, in either alphabet, even if its end is missing."""
    digits = match[0] if (match := _BASE64.match(text)) else ""
    return base64.urlsafe_b64decode((digits[:-1] if len(digits) % 4 == 1 else digits) + "==")


def _base64(text: str, _url: Url) -> str:
    # Reading a query has turned each plus sign into a blank.
    return text if ":" in text else as_text(from_base64(text.replace(" ", "+")))


def _bing(text: str, url: Url) -> str:
    return _base64(text.removeprefix("a1"), url)


def _check_point(text: str, _url: Url) -> str:
    """An escape in the path is written with a star: `*2F` for `%2F`."""
    path, mark, query = text.partition("?")
    return re.sub(r"\*(?=[0-9A-Fa-f]{2})", "%", path) + mark + query


def _proofpoint_v1(text: str, _url: Url) -> str:
    """The address is as it stood in the mail's HTML. `html.unescape` would damage `&copy=1`."""
    return _AMPERSAND.sub("&", text)


def _proofpoint_v2(text: str, url: Url) -> str:
    return _proofpoint_v1(unescape(text.translate(_V2_ALPHABET)), url)


def _proofpoint_v3(text: str, _url: Url) -> str:
    """Read Proofpoint's form `address__;characters!…`.

    Some characters were taken out of the address and appended in base64. Each `*` in the address
    stands for the next one of them, and `**X` for several, where X encodes how many.
    """
    address, _marker, rest = text.rpartition("__;")
    data = from_base64(rest)
    pieces = _V3_PLACEHOLDER.split(address)
    lengths = [_V3_RUN_LENGTHS.index(run) + 2 if run else 1 for run in pieces[1::2]]
    # Decoders disagree on whether the lengths count bytes or characters. Take them as bytes if they
    # add up to the number of bytes, and as characters otherwise.
    units = [bytes([byte]) for byte in data]
    if sum(lengths) != len(units):
        units = [character.encode() for character in data.decode(errors="replace")]
    if sum(lengths) > len(units):
        return ""
    position = 0
    for index, length in enumerate(lengths):
        pieces[2 * index + 1] = as_text(b"".join(units[position : position + length]))
        position += length
    return "".join(pieces)


def _amp(text: str, url: Url) -> str:
    """`s/example.org/page` stands for https, and `example.org/page` for http."""
    rest = unescape(text)
    address = f"https://{rest[2:]}" if rest.startswith("s/") else f"http://{rest}"
    return address + _query_without(url, ("amp_js_v=", "amp_gsa=", "amp_r=", "usqp="))


def _google_translate(path: str, url: Url) -> str:
    """The host is in the first label, with `-` for a dot and `--` for a hyphen.

    Google Search Central gives the steps in "Convert the Google Translate URL to the original URL".
    """
    options = dict(query_pairs(url.query))
    name = options.get("_x_tr_hp", "") + url.host.partition(".translate.goog")[0]
    if not re.fullmatch(r"[a-z0-9_-]+", name):
        return ""
    encodings = options.get("_x_tr_enc", "").split(",")
    if "1" in encodings:
        name = name.removeprefix("1-")
    start = "http://" if options.get("_x_tr_sch") == "http" else "https://"
    if "0" in encodings and name.startswith("0-"):
        start, name = f"{start}xn--", name[2:]
    host = re.sub(r"\b-\b", ".", name).replace("--", "-")
    fragment = f"#{url.fragment}" if url.fragment else ""
    return start + host + path + _query_without(url, ("_x_tr_",)) + fragment


def _query_without(url: Url, starts: tuple[str, ...]) -> str:
    """The query with its `?`, less the parameters that the service added for itself."""
    kept = "&".join(field for field in url.query.split("&") if not field.startswith(starts))
    return f"?{kept}" if kept else ""


# The values of `encoding` in wrappers.toml. Each gets the text that was found and the wrapper.
DECODERS: dict[str, Callable[[str, Url], str]] = {
    "plain": lambda text, _url: text,
    "base64": _base64,
    "amp": _amp,
    "bing": _bing,
    "check-point": _check_point,
    "google-translate": _google_translate,
    "proofpoint-v1": _proofpoint_v1,
    "proofpoint-v2": _proofpoint_v2,
    "proofpoint-v3": _proofpoint_v3,
}
