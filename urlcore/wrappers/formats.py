"""The known wrappers, as `data/wrappers.toml` describes them."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from urlcore.host_lists import patterns_for, server_path
from urlcore.url import Url


@dataclass(frozen=True)
class Format:
    """One `[[wrapper]]`. The head of the data file explains the fields."""

    name: str
    hosts: str
    path: str
    example: str
    checked: str
    parameters: Sequence[str] = ()
    inside: str = ""
    encoding: str = "plain"
    followed_by: str = ""
    may_lack_scheme: bool = False
    may_hide: bool = False
    shows_copy: bool = False
    is_gateway: bool = False
    is_gateway_with: str = ""


def _by_host(formats: list[Format], endings: dict[str, str]) -> dict[str, list[Format]]:
    by_host = defaultdict(list)
    for each in formats:
        for pattern in each.hosts.split():
            start, _brace, key = pattern.removesuffix("}").partition("{")
            for ending in endings[key].split() if key else [""]:
                by_host[start + ending].append(each)
    return dict(by_host)


_DATA = tomllib.loads(files("urlcore").joinpath("data", "wrappers.toml").read_text("utf-8"))
FORMATS = [Format(**entry) for entry in _DATA["wrapper"]]
WRAPPER_HOSTS = _by_host(FORMATS, _DATA["endings"])


def format_of(url: Url) -> Format | None:
    """The wrapper that has this host and path, whether or not an address can be read from it."""
    on_host = [each for pattern in patterns_for(url) for each in WRAPPER_HOSTS.get(pattern, ())]
    if not on_host or url.scheme not in ("http", "https"):
        return None
    path = server_path(url)
    return next((each for each in on_host if re.fullmatch(each.path, path, re.DOTALL)), None)
