"""The slug and domain that a row had at its source, and whether we can serve that slug."""

import re
import unicodedata
from typing import Any
from urllib.parse import unquote

from django.conf import settings

import urlcore
from shortener.links import slugs
from shortener.links.lookup import previewed_slug
from shortener.links.refusals import Refusal
from shortener.site.addresses import own_path
from shortener.transfer.reading.values import printable

_SHORT_URL = re.compile(r"(?:https?://([^/]+)|([^/]+\.[^/]+)(?=/))/?([^?#]*)", re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def source_name(cells: dict[str, Any]) -> tuple[str, str]:
    """The slug and the domain. Either may be empty."""
    slug, short_url = str(cells.get("slug", "")), str(cells.get("short_url", ""))
    if slug.lower().startswith(("http://", "https://")):
        slug, short_url = "", slug
    domain = str(cells.get("domain", ""))
    if match := _SHORT_URL.match(short_url):
        domain = match[1] or match[2]
        slug = slug or _slug_in(domain, match[3])
    domain = "" if domain in ("NULL", "\\N", "DEFAULT") else printable(domain[:255]).lower()
    slug = (slug or ("" if match else short_url)).lstrip("/")
    # Both spellings of an accent find a slug stored in NFC. Far past the limit, it would be slow.
    if len(slug) < 5 * slugs.MAX_STORED_LENGTH:
        slug = unicodedata.normalize("NFC", slug)
    return slug, domain


def _slug_in(domain: str, path: str) -> str:
    """Below our own address, the path prefix is not part of the slug."""
    path = path.rstrip("/")
    return (_path_here(domain, path) if "/" in path else None) or unquote(path)


def _path_here(domain: str, path: str) -> str | None:
    try:
        return own_path(urlcore.parse(f"https://{domain}/{path}"))
    except urlcore.InvalidUrl:
        return None


def is_our_host(domain: str) -> bool:
    prefix = urlcore.parse(f"{settings.PLAINLINK_URL}/").path.lstrip("/")
    return _path_here(domain, prefix) is not None


def unservable(slug: str) -> Refusal | None:
    if slugs.is_route(slug):
        return Refusal("reserved-slug", "One of Plainlink's own pages has this address.")
    if len(slug) > slugs.MAX_STORED_LENGTH:
        message = f"It has {len(slug):,} characters; the limit is {slugs.MAX_STORED_LENGTH}."
    elif previewed_slug(slug) is not None:
        message = "A + at the end asks for the preview of another link."
    elif _CONTROL.search(slug):
        message = "It contains a control character."
    elif "." in slug and {".", ".."} & set(slug.split("/")):
        message = "Browsers remove . and .. from a path."
    else:
        return None
    return Refusal("invalid-slug", message)
