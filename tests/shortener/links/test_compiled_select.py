import pytest
from django.utils import timezone

from shortener.database.bulk import stored_fields
from shortener.database.compiled import CompiledSelect
from shortener.models import ApiToken, Link, Trace
from tests.support.members import new_member


def typed_values(row):
    values = [getattr(row, field.attname) for field in stored_fields(type(row))]
    return [(type(value), value) for value in values]


@pytest.mark.parametrize(("model", "related"), [(Link, "trace"), (ApiToken, "user")])
def test_rows_hold_what_the_orm_reads(make_link, django_assert_num_queries, model, related):
    link = make_link(expires_at=timezone.now().replace(year=2200), title="ü %s")
    Trace.objects.create(link=link, hops=[{"url": "ü"}], checked_at=timezone.now())
    ApiToken.objects.create(user=new_member("ada"), digest="d", last_day=timezone.localdate())
    expected = model.objects.select_related(related).get()
    with django_assert_num_queries(1):
        [found] = CompiledSelect(model, related).where("1 = %s", [1])
        assert typed_values(found) == typed_values(expected)
        assert typed_values(getattr(found, related)) == typed_values(getattr(expected, related))


def test_missing_related_row_costs_no_second_query(make_link, django_assert_num_queries):
    make_link()
    with django_assert_num_queries(1):
        [found] = CompiledSelect(Link, "trace").where("1 = %s", [1])
        assert not hasattr(found, "trace")
