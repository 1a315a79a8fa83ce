"""What an installation accepts as a destination."""

from collections.abc import Iterable
from dataclasses import dataclass

MAX_LENGTH = 16_384
DANGEROUS_SCHEMES = frozenset(
    {"javascript", "vbscript", "data", "file", "blob", "filesystem", "view-source"}
)


@dataclass(frozen=True, init=False)
class Policy:
    """A dangerous scheme stays refused even when `schemes` names it."""

    schemes: frozenset[str]
    allow_private: bool

    def __init__(
        self, schemes: Iterable[str] = ("http", "https"), allow_private: bool = False
    ) -> None:
        names = schemes.split(",") if isinstance(schemes, str) else schemes
        cleaned = {name.strip().lower().rstrip(":/") for name in names}
        object.__setattr__(self, "schemes", frozenset(cleaned - {""}))
        object.__setattr__(self, "allow_private", allow_private)

    def deconstruct(self) -> tuple[str, tuple[list[str], bool], dict[str, object]]:
        """Let Django write a policy into a migration."""
        return "urlcore.Policy", (sorted(self.schemes), self.allow_private), {}


DEFAULT_POLICY = Policy()
