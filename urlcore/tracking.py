"""Query parameters that follow a person or a campaign and do not select a page."""

from functools import cache
from urllib.parse import unquote_plus

from urlcore.hosts.sites import registered_domain
from urlcore.parsing import parse
from urlcore.url import Url
from urlcore.words import data_rows

_ROWS = data_rows("tracking_parameters.txt")
_PLACES = {row[0] for row in _ROWS}


@cache
def _names_on(place: str) -> tuple[frozenset[str], tuple[str, ...]]:
    """The names that track there, and the starts of further ones."""
    names = frozenset(name for where, *row in _ROWS if where in ("*", place) for name in row)
    return names, tuple(name[:-1] for name in names if name.endswith("*"))


def _place_of(url: Url) -> str:
    """How the data file names this site. A customer's `amazon.github.io` is not `amazon.*`."""
    site = registered_domain(url.host) or ""
    return next((each for each in (site, f"{site.partition('.')[0]}.*") if each in _PLACES), "*")


def _fields(url: Url) -> list[tuple[str, str | None]]:
    """Each field of the query as written, with its name if it tracks."""
    names, starts = _names_on(_place_of(url))
    fields = []
    for field in url.query.split("&"):
        name = unquote_plus(field.partition("=")[0])
        key = name.lower().removeprefix("amp;")
        fields.append((field, name if key in names or key.startswith(starts) else None))
    return fields


def tracking_parameters(url: Url) -> list[str]:
    """The names of the tracking parameters in `url`, each once, in order."""
    if not url.query:
        return []
    return list(dict.fromkeys(name for _field, name in _fields(url) if name))


def without_tracking(url: Url) -> Url:
    """`url` without its tracking parameters. Every other byte stays as it is."""
    if not tracking_parameters(url):
        return url
    kept = "&".join(field for field, name in _fields(url) if not name)
    resource, hash_sign, fragment = url.href.partition("#")
    return parse(resource.partition("?")[0] + (f"?{kept}" if kept else "") + hash_sign + fragment)
