"""A bounded load of creations and visits that remembers everything it was told."""

import http.client
import random
import secrets
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

VISITORS = 4
VISITS_A_SECOND = 120
CREATIONS_A_SECOND = 10
NO_ANSWER = 0


@dataclass(frozen=True)
class Visit:
    slug: str
    began: float
    ended: float
    status: int
    location: str | None


@dataclass
class Ledger:
    """What was acknowledged during the whole drill."""

    destinations: dict[str, str] = field(default_factory=dict)
    blocked_at: dict[str, float] = field(default_factory=dict)
    slugs: list[str] = field(default_factory=list)


class Load:
    """One round of load. `front` is whatever answers `request`."""

    def __init__(self, front, ledger):
        self.front = front
        self.ledger = ledger
        self.visits = []
        self.creation_statuses = []

    def create(self, front=None):
        url = f"https://example.org/{secrets.token_hex(8)}"
        answer = _ask(front or self.front, "/api/v1/links", body={"url": url})
        self.creation_statuses.append(answer.status if answer else NO_ANSWER)
        if not (answer and answer.status == 201):
            return None
        slug = answer.json()["slug"]
        self.ledger.destinations[slug] = url
        self.ledger.slugs.append(slug)
        return slug

    def visit(self, slug, front=None):
        began = time.monotonic()
        answer = _ask(front or self.front, f"/{slug}")
        outcome = (answer.status, answer.headers["Location"]) if answer else (NO_ANSWER, None)
        self.visits.append(Visit(slug, began, time.monotonic(), *outcome))

    @contextmanager
    def running(self):
        stopping = threading.Event()

        def repeat(action, pause):
            due = time.monotonic()
            while not stopping.wait(due - time.monotonic()):
                due = time.monotonic() + pause
                action()

        work = [(self._visit_any, VISITORS / VISITS_A_SECOND)] * VISITORS
        work.append((self.create, 1 / CREATIONS_A_SECOND))
        threads = [threading.Thread(target=repeat, args=arguments) for arguments in work]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stopping.set()
            for thread in threads:
                thread.join()

    def _visit_any(self):
        """The oldest links stay in every cache; the newest have just been acknowledged."""
        slugs = self.ledger.slugs
        self.visit(random.choice(random.choice([slugs[:10], slugs[:10], slugs[-3:], slugs])))


def _ask(front, path, **options):
    try:
        return front.request(path, **options)
    except (OSError, http.client.HTTPException):
        return None
