from datetime import timedelta
from itertools import product

from django.utils import timezone

from shortener.links.models import Link
from shortener.links.status import Status, having_status, status_of

NOW = timezone.now()


def test_query_and_single_link_agree_on_every_combination_of_facts(db):
    facts = {
        "deleted_at": [None, NOW],
        "blocked_at": [None, NOW],
        "rule_verdict": ["", "review", "block"],
        "expires_at": [None, NOW, NOW + timedelta(days=1)],
        "visits_left": [None, 0, 1],
        "review_reason": ["", "new"],
        "starts_at": [None, NOW, NOW + timedelta(days=1)],
        "warned_at": [None, NOW],
        "dangers": ["", "credentials:example.org"],
        "approved_at": [None, NOW],
    }
    # `reserved` has the same place as `starts_at`, so it need not double the combinations.
    links = Link.objects.bulk_create(
        Link(slug=str(number), reserved=number % 7 == 3, **dict(zip(facts, values, strict=True)))
        for number, values in enumerate(product(*facts.values()))
    )
    for status in Status:
        found = Link.objects.filter(having_status(status, NOW)).values_list("slug", flat=True)
        assert (
            set(found) == {link.slug for link in links if status_of(link, NOW) == status} != set()
        )


def test_undoing_one_fact_uncovers_the_next():
    link = Link(deleted_at=NOW, blocked_at=NOW, expires_at=NOW, review_reason="new", warned_at=NOW)
    seen = []
    for fact in ("deleted_at", "blocked_at", "expires_at", "review_reason", "warned_at"):
        seen.append(link.status)
        setattr(link, fact, None)
    assert [*seen, link.status] == ["deleted", "blocked", "expired", "pending", "warned", "active"]
