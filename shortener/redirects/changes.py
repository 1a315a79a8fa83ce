"""Reads the change log and removes changed links from a worker's caches."""

from datetime import datetime
from itertools import product
from typing import Any

from shortener.redirects.cache import Cache
from shortener.redirects.channels import Channel

MAX_CHANGES_A_POLL = 2000

_SINCE = (
    "SELECT counter.number, entry.number, entry.slug, entry.made_at "
    "FROM shortener_changecounter AS counter LEFT JOIN ("
    "SELECT * FROM shortener_change WHERE number >= %s ORDER BY number DESC "
    f"LIMIT {MAX_CHANGES_A_POLL}) AS entry ON true ORDER BY entry.number"
)


class ChangeFollower:
    def __init__(self, *caches: Cache[Any]) -> None:
        self.caches = caches
        self.number = 0
        # The time of change `number`. It reveals a restored backup, after which the same number may
        # stand for a different change.
        self.made_at: datetime | None = None

    async def poll(self, channel: Channel) -> None:
        """Evict what has changed. Whenever the log cannot tell what that is, evict everything."""
        rows = await channel.run((_SINCE, [self.number]))
        latest = rows[0][0] if rows else 0
        made_at = {row[1]: row[3] for row in rows}
        slugs = [slug for _latest, number, slug, _made_at in rows if (number or 0) > self.number]
        same_history = self.made_at in (None, made_at.get(self.number))
        if same_history and len(slugs) == latest - self.number and all(slugs):
            for cache, slug in product(self.caches, slugs):
                cache.evict(slug)
        else:
            self.evict_all()
        self.number, self.made_at = latest, made_at.get(latest)

    def evict_all(self) -> None:
        for cache in self.caches:
            cache.clear()
