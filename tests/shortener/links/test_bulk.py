import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from shortener.database.bulk import FEWEST_TO_COPY, insert_all
from shortener.links.models import Link

AWKWARD = 'tab\t line\n back\\slash \\N "quoted" ü'


def many(**values):
    return [Link(slug=f"s{number}", **values) for number in range(FEWEST_TO_COPY)]


def test_many_rows_arrive_unchanged_and_know_their_ids(db):
    now = timezone.now()
    links = many(title=AWKWARD, expires_at=now, review_reason="new")
    insert_all(links)
    stored = Link.objects.values_list("pk", "slug", "title", "expires_at", "owner", "typed")
    assert set(stored) == {(link.pk, link.slug, AWKWARD, now, None, "") for link in links}


def test_clash_among_many_rows_is_djangos_integrity_error(make_link):
    make_link(slug="s7")
    with pytest.raises(IntegrityError), transaction.atomic():
        insert_all(many())
