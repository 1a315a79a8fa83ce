"""A worker's cache of active links, keyed by the exact slug. Unknown slugs are never cached."""

# The link's id, its destination, and the Unix time at which it expires.
Target = tuple[int, bytes, float]

MAX_BYTES = 12 * 1024 * 1024
# What Python needs for an entry beside the characters of its slug and destination.
ENTRY_BYTES = 260


class Cache:
    """Drops the least recently used links, approximately, by keeping two dictionaries.

    New entries go into `young`. When that is full it becomes `old`, and the former `old` is
    dropped. A hit in `old` moves the entry back to `young`; a hit in `young` costs only the lookup.
    """

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self.generation_bytes = max_bytes // 2
        self.young: dict[str, Target] = {}
        self.old: dict[str, Target] = {}
        self.room = self.generation_bytes

    def __len__(self) -> int:
        return len(self.young) + len(self.old)

    def get(self, slug: str) -> Target | None:
        target = self.young.get(slug)
        if target is None and slug in self.old:
            target = self.old.pop(slug)
            self.put(slug, target)
        return target

    def put(self, slug: str, target: Target) -> None:
        size = ENTRY_BYTES + 4 * len(slug) + len(target[1])
        if size > self.room:
            self.old, self.young, self.room = self.young, {}, self.generation_bytes
        self.room -= size
        self.young[slug] = target

    def evict(self, slug: str) -> None:
        self.young.pop(slug, None)
        self.old.pop(slug, None)

    def clear(self) -> None:
        self.old, self.young, self.room = {}, {}, self.generation_bytes
