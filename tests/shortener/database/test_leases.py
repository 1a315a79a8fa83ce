import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.utils import timezone

from shortener.database.leases import lease
from shortener.mail.models import QueuedMail
from tests.drills.pgbouncer import PgBouncer
from tests.drills.processes import system_program
from tests.support.database import CLUSTER

MINUTE = timedelta(minutes=1)


def take(duration=MINUTE, **more):
    due = QueuedMail.objects.filter(due_at__lte=timezone.now()).order_by("pk")
    return lease(due, "due_at", duration, **more)


def test_a_row_is_due_again_only_when_its_lease_has_ended(db):
    first, second = QueuedMail.objects.create(), QueuedMail.objects.create()
    assert take(limit=0) == []
    assert take(timedelta(0)) == [first]
    assert (take(), take(), take()) == ([first], [second], [])


def test_a_taken_row_is_returned_as_it_is_stored(db):
    QueuedMail.objects.create(sealed="text")
    [taken] = take(recipient=F("sealed"))
    assert (taken.recipient, taken.due_at) == ("text", QueuedMail.objects.get().due_at)


def check_two_takers(**database_settings):
    rows = [QueuedMail.objects.create().pk for _n in range(3)]
    both_have_looked = threading.Barrier(2, timeout=30)

    def interleave(execute, sql, *rest):
        if sql.startswith("UPDATE"):
            # Without a lock, the other taker would read the same rows in this time.
            time.sleep(0.2)
        result = execute(sql, *rest)
        if sql.startswith("SELECT %s"):
            both_have_looked.wait()
        return result

    def taker(_number):
        connection.settings_dict = connection.settings_dict | database_settings
        try:
            with connection.execute_wrapper(interleave):
                return [row.pk for row in take(limit=2)]
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(taker, range(2))
    assert sorted(one + other) == rows


def test_two_takers_never_get_the_same_row(transactional_db):
    check_two_takers()


@pytest.mark.needs_postgresql
def test_two_takers_never_get_the_same_row_behind_pgbouncer(transactional_db, pytestconfig):
    if not system_program("pgbouncer"):
        pytest.skip("pgbouncer is not installed.")
    with PgBouncer(pytestconfig.stash[CLUSTER]) as bouncer:
        options = connection.settings_dict["OPTIONS"] | {"pool": False}
        check_two_takers(HOST="127.0.0.1", PORT=bouncer.port, OPTIONS=options)
