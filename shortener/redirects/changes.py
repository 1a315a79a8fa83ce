"""Reads the change log and removes changed links from a worker's caches."""

from datetime import datetime
from itertools import product
from typing import Any

from shortener.links.changelog import EVERYTHING
from shortener.links.naming.names import LinkName
from shortener.redirects.cache import Cache
from shortener.redirects.connections import Connection

MAX_CHANGES_A_POLL = 2000

_SINCE = (
    "SELECT counter.number, entry.number, entry.made_at, entry.slug, entry.domain "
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
        # Adding or removing a domain is announced as a change of everything.
        self.domains_are_current = False

    async def poll(self, database: Connection) -> None:
        """Evict what has changed. Whenever the log cannot tell what that is, evict everything."""
        rows = await database.run((_SINCE, [self.number]))
        latest = rows[0][0] if rows else 0
        made_at = {row[1]: row[2] for row in rows}
        names = [LinkName(*row[3:]) for row in rows if (row[1] or 0) > self.number]
        same_history = self.made_at in (None, made_at.get(self.number))
        if same_history and len(names) == latest - self.number and EVERYTHING not in names:
            for cache, name in product(self.caches, names):
                cache.evict(name)
        else:
            self.evict_all()
        self.number, self.made_at = latest, made_at.get(latest)

    def evict_all(self) -> None:
        self.domains_are_current = False
        for cache in self.caches:
            cache.clear()
