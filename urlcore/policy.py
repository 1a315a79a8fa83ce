"""What an installation accepts as a destination."""

from collections.abc import Iterable
from dataclasses import dataclass

from urlcore.errors import InvalidUrl
from urlcore.parsing import parse

MAX_LENGTH = 16_384
DANGEROUS_SCHEMES = frozenset(
    {"javascript", "vbscript", "data", "file", "blob", "filesystem", "view-source"}
)


@dataclass(frozen=True, init=False)
class Policy:
    """A dangerous scheme stays refused even when `schemes` names it.

    `protected_sites` are the operator's own domains. An address that imitates one is a danger.
    Like `schemes`, they may be one string with commas. One that is no domain raises `ValueError`.

    >>> sorted(Policy(protected_sites="WWW.Example.edu, https://müller.de/").protected_sites)
    ['example.edu', 'xn--mller-kva.de']
    """

    schemes: frozenset[str]
    allow_private: bool
    protected_sites: frozenset[str]

    def __init__(
        self,
        schemes: Iterable[str] = ("http", "https"),
        allow_private: bool = False,
        protected_sites: Iterable[str] = (),
    ) -> None:
        cleaned = {name.lower().rstrip(":/") for name in _items(schemes)}
        sites = frozenset(map(_domain, _items(protected_sites)))
        object.__setattr__(self, "schemes", frozenset(cleaned - {""}))
        object.__setattr__(self, "allow_private", allow_private)
        object.__setattr__(self, "protected_sites", sites)

    def deconstruct(self) -> tuple[str, tuple[list[str], bool], dict[str, object]]:
        """Let Django write a policy into a migration."""
        options: dict[str, object] = {}
        if self.protected_sites:
            options["protected_sites"] = sorted(self.protected_sites)
        return "urlcore.Policy", (sorted(self.schemes), self.allow_private), options


def _items(given: Iterable[str]) -> list[str]:
    items = given.split(",") if isinstance(given, str) else given
    return [item.strip() for item in items if item.strip()]


def _domain(text: str) -> str:
    problem = ValueError(f"{text!r} is not a domain name such as example.edu.")
    try:
        url = parse(text if "://" in text else "https://" + text.lstrip("*."))
    except InvalidUrl:
        raise problem from None
    if url.site is None or url.username:
        raise problem
    host = url.host.removesuffix(".")
    return host if host == url.site else host.removeprefix("www.")


DEFAULT_POLICY = Policy()
