"""From what a visitor typed to the link that they meant."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import urlcore
from shortener.core.addresses import own_path
from shortener.links.models import Link
from shortener.links.slugs import MAX_STORED_LENGTH, fold, is_route
from shortener.links.traced_links import links_with_traces

# Punctuation that is often copied along with a link at the end of a sentence.
TRAILING = "/.,;:!?)]}>\"'*…’”“»«›‹。、，！？）」』"
MAX_TRAILING = 8
MAX_TYPED_LENGTH = 3 * MAX_STORED_LENGTH
# The start of parameters that a program added as if the link had a query already, as in
# `menu&fbclid=1`, or whose question mark it escaped.
_PARAMETERS = re.compile(r"(?:&amp;|[&?;])[\w.-]{1,40}=")


def spellings(text: str) -> list[str]:
    """The slugs that `text` may stand for, the most literal first."""
    if len(text) <= MAX_TYPED_LENGTH and text.isascii() and text.isalnum():
        return [text]
    found = dict.fromkeys(_repairs(text))
    if preview := next((spelling for spelling in found if spelling.endswith("+")), None):
        found |= dict.fromkeys(_repairs(preview[:-1]))
    return list(found)


def asks_for_preview(text: str) -> bool:
    """Whether `text` ends in + once it is repaired. A link with this very slug still wins."""
    return "+" in text and (
        previewed_slug(text) is not None or any(one.endswith("+") for one in _repairs(text))
    )


def best_match(wanted: Sequence[str], stored: Sequence[str]) -> str | None:
    """An exact match, or else the only match in another letter case. Deleted links count too."""
    for spelling in wanted:
        if spelling in stored:
            return spelling
    for spelling in wanted:
        matches = [slug for slug in stored if fold(slug) == fold(spelling)]
        if matches:
            return matches[0] if len(matches) == 1 else None
    return None


def find_link(text: str) -> Link | None:
    wanted = spellings(text)
    links = {link.slug: link for link in links_with_traces(set(map(fold, wanted)))}
    return links.get(best_match(wanted, list(links)) or "")


def previewed_slug(text: str) -> str | None:
    """The slug in `menu+`, also at the end of a sentence; None if no preview is asked for."""
    bare = text.rstrip(TRAILING)
    return bare[:-1] if bare.endswith("+") else None


def slug_at(url: urlcore.Url) -> str | None:
    """The slug in one of our own addresses: a short link, its preview or its button."""
    path = own_path(url)
    if not path:
        return None
    slug = previewed_slug(path) or path.removeprefix("-/go/")
    return None if is_route(slug) else slug


def slug_in(text: str) -> str:
    """The slug in a pasted short link, else the text itself."""
    text = text.strip()
    url = urlcore.analyze(text).url if "/" in text else None
    return (url and slug_at(url)) or previewed_slug(text) or text


def _repairs(text: str) -> Iterator[str]:
    parameters = _PARAMETERS.search(text, 1, MAX_TYPED_LENGTH)
    for part in (text, text[: parameters.start()]) if parameters else (text,):
        if len(part) <= MAX_TYPED_LENGTH and _is_storable(part):
            yield part
            yield from _trimmed(unicodedata.normalize("NFC", part))
            # Mail programs put invisible characters anywhere in a link, to break the line there.
            if urlcore.visible(part) != part.strip():
                seen = "".join(c for c in part if urlcore.visible(c) == c).strip()
                yield from _trimmed(unicodedata.normalize("NFC", seen))


def _trimmed(text: str) -> Iterator[str]:
    """The text, and then the text without each further blank or punctuation mark at its end."""
    for end in range(len(text), 0, -1)[: MAX_TRAILING + 1]:
        yield text[:end]
        last = text[end - 1]
        if last not in TRAILING and last != " " and urlcore.visible(last) == last:
            break


def _is_storable(text: str) -> bool:
    return text.isprintable() or not any(c == "\0" or "\ud800" <= c <= "\udfff" for c in text)
