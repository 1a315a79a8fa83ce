"""Guessing what was meant. A guess is only ever offered, never applied."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from urlcore.parsing import ESCAPED_DELIMITER
from urlcore.typed.pasting import refang
from urlcore.typed.spelling import MAILBOX_SCHEMES, split

_MISTYPED_SCHEME = re.compile(
    r"(?:h?t{1,3}p{1,2}(s?)s?|hhttp(s?)|htt(s)|htt?(s)p|hpp?t(s?))"
    r" ?(?:[:;.]? ?/{2,}|[;.]?/|[:：] |：/*) ?",
    re.IGNORECASE,
)
_DOUBLED_SCHEME = re.compile(r"https?:/*(?=https?(?::/|//))", re.IGNORECASE)
_BROKEN_START = re.compile(r"https?(?:[;.]?//|;?/| :|: |:// |：)|:/", re.IGNORECASE)
_EMBEDDED_ADDRESS = re.compile(r"(?:https?://|\bwww\.)[^\s<>\"“”«»\]]+", re.IGNORECASE)
_HOST_AND_PORT = re.compile(r"[\w-]++:[0-9]")
_BEFORE_PATH = re.compile(r"[/?#]")
_SENTENCE_MARKS = ".,;:!?)]}>\"'“”‘’«»"


def has_broken_start(text: str) -> bool:
    """Whether a browser would take a mistyped or doubled `https://` for the host."""
    return bool(_BROKEN_START.match(text) or _DOUBLED_SCHEME.match(text))


def _unescaped(text: str, layers: int) -> str:
    for _layer in range(layers):
        text = unquote(text)
    return text


def guesses(text: str) -> Iterator[str]:
    """Texts that may have been meant, likeliest first."""
    yield refang(text)
    if match := ESCAPED_DELIMITER.search(_BEFORE_PATH.split(text, maxsplit=1)[0]):
        yield _unescaped(text, layers=1 + len(match["again"]) // 2)
    single = text[match.end() :] if (match := _DOUBLED_SCHEME.match(text)) else text
    if match := _MISTYPED_SCHEME.match(single):
        yield f"http{'s' if any(match.groups()) else ''}://{single[match.end() :]}"
    if _HOST_AND_PORT.match(text) and text.partition(":")[0].lower() not in MAILBOX_SCHEMES:
        yield f"https://{text}"
    if text.startswith(":/"):
        yield text.lstrip(":/")
    if match := _EMBEDDED_ADDRESS.search(text):
        yield match[0].rstrip(_SENTENCE_MARKS)
    yield text.lstrip("([{<\"'“„‘«»").rstrip(_SENTENCE_MARKS)
    spelling = split(text if "://" in text else f"https://{text}")
    yield str(spelling._replace(host=re.sub(r"[.,]+", ".", spelling.host).strip(".")))
