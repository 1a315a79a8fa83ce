"""A worker's cache of preview pages, and of where their buttons lead.

Django renders each page, and its view leaves an `Offer` in the request's ASGI scope. So the fast
lane only ever repeats what Django has said.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from shortener.links.naming.names import LinkName
from shortener.redirects.cache import Cache, Target
from shortener.web.gateway import Scope

OFFER = "plainlink.offer"
MAX_BYTES = 4 * 1024 * 1024
# What Python needs for an entry and for each of its pages, beside their characters.
ENTRY_BYTES, PAGE_BYTES = 590, 120
# zlib looks no further back than this.
MAX_SAMPLE_BYTES = 32 * 1024


class RenderedPage(NamedTuple):
    language: str
    body: bytes
    # A reading of time.monotonic().
    fresh_until: float


class Offer(NamedTuple):
    name: LinkName
    target: Target
    # Whether the short link itself shows the page, as a warned link does.
    comes_first: bool
    # None if Django answered the button.
    page: RenderedPage | None


class Preview(NamedTuple):
    target: Target
    comes_first: bool
    # For each language, the compressed body and the time until which it is fresh.
    pages: dict[str, tuple[bytes, float]]


def _size_of(name: LinkName, preview: Preview) -> int:
    pages = sum(PAGE_BYTES + len(packed) for packed, _until in preview.pages.values())
    return ENTRY_BYTES + 4 * len(name.slug) + len(preview.target[1]) + pages


class Previews(Cache[Preview]):
    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        super().__init__(max_bytes, _size_of)
        # The requests that Django is answering, for each link that has not changed since they came.
        self.awaited: dict[LinkName, set[object]] = {}
        # Previews are nearly alike, so each is compressed against the first one in its language.
        self.samples: dict[str, bytes] = {}

    def evict(self, name: LinkName) -> None:
        super().evict(name)
        self.awaited.pop(name, None)

    def clear(self) -> None:
        super().clear()
        self.awaited.clear()

    @contextmanager
    def taking_offer(self, name: LinkName, scope: Scope) -> Iterator[None]:
        """Keep what Django offers during the block, unless the link is evicted in the meantime.

        Django may have read the link before that change, and no later eviction would follow.
        """
        ticket = object()
        self.awaited.setdefault(name, set()).add(ticket)
        try:
            yield
        finally:
            tickets = self.awaited.get(name, set())
            is_unchanged = ticket in tickets
            tickets.discard(ticket)
            if not tickets:
                self.awaited.pop(name, None)
        offer: Offer | None = scope.pop(OFFER, None)
        if is_unchanged and offer and offer.name == name:
            self._keep(offer)

    def unpack(self, packed: bytes, language: str) -> bytes:
        return zlib.decompressobj(-zlib.MAX_WBITS, self.samples[language]).decompress(packed)

    def _keep(self, offer: Offer) -> None:
        known = self.get(offer.name)
        pages = known.pages if known else {}
        if page := offer.page:
            sample = self.samples.setdefault(page.language, page.body[-MAX_SAMPLE_BYTES:])
            packer = zlib.compressobj(wbits=-zlib.MAX_WBITS, zdict=sample)
            pages[page.language] = packer.compress(page.body) + packer.flush(), page.fresh_until
        self.put(offer.name, Preview(offer.target, offer.comes_first, pages))
