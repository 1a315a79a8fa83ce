"""What an installation accepts as a destination."""

from collections.abc import Iterable
from dataclasses import dataclass

MAX_LENGTH = 16_384
DANGEROUS_SCHEMES = frozenset(
    {"javascript", "vbscript", "data", "file", "blob", "filesystem", "view-source"}
)


@dataclass(frozen=True, init=False)
class Policy:
    """A dangerous scheme stays refused even when `schemes` names it.

    `protected_sites` are the operator's own domains. An address that imitates one is a danger.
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
        names = schemes.split(",") if isinstance(schemes, str) else schemes
        cleaned = {name.strip().lower().rstrip(":/") for name in names}
        object.__setattr__(self, "schemes", frozenset(cleaned - {""}))
        object.__setattr__(self, "allow_private", allow_private)
        object.__setattr__(self, "protected_sites", frozenset(protected_sites))

    def deconstruct(self) -> tuple[str, tuple[list[str], bool], dict[str, object]]:
        """Let Django write a policy into a migration."""
        options: dict[str, object] = {}
        if self.protected_sites:
            options["protected_sites"] = sorted(self.protected_sites)
        return "urlcore.Policy", (sorted(self.schemes), self.allow_private), options


DEFAULT_POLICY = Policy()
