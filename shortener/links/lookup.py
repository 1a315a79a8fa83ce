"""From what a visitor typed to the link that they meant."""

import unicodedata
from collections.abc import Sequence

import urlcore
from shortener.core.addresses import own_path
from shortener.links.models import Link
from shortener.links.slugs import MAX_STORED_LENGTH, fold, is_route

# Punctuation that is often copied along with a link at the end of a sentence.
TRAILING = "/.,;:!?)]}>\"'*…’”“»«›‹。、，！？）」』"
MAX_TRAILING = 8


def spellings(text: str) -> list[str]:
    """The slugs that `text` may stand for, the most literal first."""
    if len(text) > 3 * MAX_STORED_LENGTH or not _is_storable(text):
        return []
    found = [text]
    if not unicodedata.is_normalized("NFC", text):
        text = unicodedata.normalize("NFC", text)
        found.append(text)
    while len(text) > 1 and text[-1] in TRAILING and len(found) <= MAX_TRAILING:
        text = text[:-1]
        found.append(text)
    return found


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
    links = {link.slug: link for link in Link.objects.filter(folded_slug__in=map(fold, wanted))}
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


def _is_storable(text: str) -> bool:
    return text.isprintable() or not any(c == "\0" or "\ud800" <= c <= "\udfff" for c in text)
