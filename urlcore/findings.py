"""What a check has to say about an address."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from enum import StrEnum

from urlcore.i18n import gettext, gettext_noop


class Level(StrEnum):
    NOTE = "note"
    WARNING = "warning"
    DANGER = "danger"

    @property
    def severity(self) -> int:
        """0 for a note, up to 2 for a danger. Sort by this: levels compare alphabetically."""
        return ("note", "warning", "danger").index(self)


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    level: Level
    message: str


@dataclass(frozen=True, slots=True)
class FindingKind:
    """What all findings with one code share. Declare it once, beside the check that finds it."""

    code: str
    level: Level
    # What a link with a password shows in place of the message, which may quote the address. Mark
    # it with `gettext_noop`. It is None if the messages quote nothing but a site.
    summary: str | None
    _: KW_ONLY
    # Whether the host name imitates another. That puts a warning on a link, as a danger does.
    is_imitation: bool = False

    def __post_init__(self) -> None:
        if _KINDS.setdefault(self.code, self) != self:
            raise ValueError(f"There is another kind of finding with the code {self.code!r}.")

    @staticmethod
    def of(code: str) -> "FindingKind":
        """The kind with this code. Most refusals declare none, and share a general one."""
        return _KINDS.get(code, _REFUSAL)

    def finding(self, message: str, level: Level | None = None) -> Finding:
        return Finding(self.code, level or self.level, message)


_KINDS: dict[str, FindingKind] = {}
_REFUSAL = FindingKind(
    "refusal",
    Level.WARNING,
    gettext_noop("It passes an address that is faulty, or that we would not shorten."),
)


def without_quotes(findings: Iterable[Finding]) -> list[Finding]:
    """The same findings, in words that give away no more of the address than its site."""
    return [
        replace(each, message=gettext(summary))
        if (summary := FindingKind.of(each.code).summary)
        else each
        for each in findings
    ]
