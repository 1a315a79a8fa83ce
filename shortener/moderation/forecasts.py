"""What a rule or a feed would do to the links that exist, before it is saved."""

from collections import Counter
from dataclasses import dataclass

from shortener.links.models import Link, links_by_id
from shortener.moderation import verdicts
from shortener.moderation.kinds import kinds_of
from shortener.screening.models import Verdict

SAMPLE_SIZE = 10


@dataclass(frozen=True)
class Forecast:
    blocked: int
    reviewed: int
    freed: int
    total: int
    kinds: list[str]
    sample: list[Link]

    @classmethod
    def of(cls, changed_verdicts: dict[int, str]) -> "Forecast":
        changed = verdicts.noticeable(changed_verdicts)
        counts = Counter(changed.values())
        newest = links_by_id(sorted(changed)[-SAMPLE_SIZE:]).order_by("-pk")
        return cls(
            blocked=counts[Verdict.BLOCK],
            reviewed=counts[Verdict.REVIEW],
            freed=counts[""],
            total=len(changed),
            kinds=[str(kind) for kind in kinds_of(links_by_id(changed))],
            sample=list(newest),
        )
