import time
from datetime import timedelta

from django.core.management import call_command
from django.db.migrations import RunPython
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from shortener.core.migrating import AddIndexConcurrently, AddUniqueIndexConcurrently
from shortener.identity.actors import OPERATOR
from shortener.links.change import delete_link
from shortener.links.models import Change, Trace
from shortener.screening.models import RateCount
from shortener.site.background import all_jobs


def test_no_migration_is_missing(db):
    call_command("makemigrations", check=True, dry_run=True)


def test_migrations_outside_a_transaction_use_only_operations_that_can_be_repeated():
    concurrent = AddIndexConcurrently | AddUniqueIndexConcurrently
    for migration in MigrationLoader(None).disk_migrations.values():
        for operation in migration.operations:
            if migration.atomic:
                assert not isinstance(operation, concurrent), migration
            else:
                assert isinstance(operation, concurrent | RunPython), migration


def test_background_work_prunes_old_rows_and_keeps_current_ones(make_link):
    now = timezone.now()
    kept, deleted = make_link(), make_link()
    for link in (kept, deleted):
        Trace.objects.create(link=link, checked_at=now, hops=[], outcome="arrived")
    delete_link(deleted, by=OPERATOR)
    Change.objects.create(number=-1, slug="old", made_at=now - timedelta(days=2))
    RateCount.objects.create(key="old", count=1, expires=time.time() - 1)
    RateCount.objects.create(key="current", count=1, expires=time.time() + 600)

    for job in all_jobs():
        job.run()

    assert {change.slug for change in Change.objects.all()} == {deleted.slug}
    assert [count.key for count in RateCount.objects.all()] == ["current"]
    assert [trace.link for trace in Trace.objects.all()] == [kept]
