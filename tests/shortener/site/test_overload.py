"""The mechanisms that keep a busy worker up. `deploy/drill overloads` loads and times them."""

import asyncio
import json
import threading
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import pytest
from django.core.signals import request_started
from django.db import OperationalError, connection, transaction

from shortener.core.concurrency import Semaphore, release_connection
from shortener.core.refusals import Refusal
from shortener.identity.models import User
from shortener.identity.passwords import PasswordHasher
from shortener.site.page_threads import MAX_QUEUED, RUNNING_AT_ONCE, PageThreads


async def ask(pages, path, language="en"):
    sent = []

    async def receive():
        return {"type": "http.request"}

    async def send(message):
        sent.append(message)

    headers = [(b"accept-language", language.encode())]
    await pages({"type": "http", "method": "GET", "path": path, "headers": headers}, receive, send)
    headers = {name.decode().lower(): value.decode() for name, value in sent[0]["headers"]}
    return sent[0]["status"], headers, b"".join(part.get("body", b"") for part in sent).decode()


def test_full_queue_refuses_the_excess_but_not_the_monitoring():
    pages = PageThreads()

    async def crowd():
        # All of these arrive before the event loop can hear of any finished page.
        answers = await asyncio.gather(
            *(ask(pages, "/robots.txt") for _ in range(RUNNING_AT_ONCE + MAX_QUEUED)),
            ask(pages, "/", "de"),
            ask(pages, "/api/v1/links"),
            ask(pages, "/-/live"),
        )
        return [*answers, await ask(pages, "/robots.txt")]

    *queued, page, api, live, afterwards = asyncio.run(crowd())
    assert {status for status, _headers, _body in [*queued, live, afterwards]} == {200}
    for status, headers, _body in (page, api):
        assert (status, headers["retry-after"]) == (503, "2")
    assert '<html lang="de"' in page[2]
    assert api[1]["content-type"] == "application/problem+json"
    assert json.loads(api[2])["code"] == "unavailable"


def test_request_that_waits_lets_the_next_one_start(monkeypatch):
    monkeypatch.setattr("shortener.site.page_threads.TURN_SECONDS", 3600)
    count = RUNNING_AT_ONCE + 1
    pages, all_have_started = PageThreads(), threading.Barrier(count, timeout=30)

    def wait_for_the_others(**details):
        release_connection()
        all_have_started.wait()

    async def crowd():
        return await asyncio.gather(*(ask(pages, "/robots.txt") for _ in range(count)))

    request_started.connect(wait_for_the_others)
    try:
        assert [answer[0] for answer in asyncio.run(crowd())] == [200] * count
    finally:
        request_started.disconnect(wait_for_the_others)


def test_one_waits_for_its_turn_and_the_next_is_refused():
    semaphore, worked = Semaphore(at_once=1, waiting=1), threading.Event()

    def work():
        with semaphore.hold():
            worked.set()

    with ThreadPoolExecutor(2) as pool, semaphore.hold():
        [refused], [waiting] = wait([pool.submit(work), pool.submit(work)], 30, FIRST_COMPLETED)
        assert not worked.is_set()
    assert (refused.exception().status, refused.exception().retry_after) == (503, 2)
    assert waiting.exception() is None
    assert worked.is_set()


def test_failed_work_gives_its_turn_back():
    semaphore = Semaphore(at_once=1, waiting=0)
    with pytest.raises(Refusal), semaphore.hold(), semaphore.hold():
        pass
    with semaphore.hold():
        pass


@pytest.mark.django_db(transaction=True)
def test_no_connection_is_held_while_hashing_unless_a_transaction_needs_it():
    User.objects.exists()
    PasswordHasher().encode("a long phrase", "salt", iterations=1)
    assert connection.connection is None
    with transaction.atomic():
        PasswordHasher().encode("a long phrase", "salt", iterations=1)
        User.objects.create(username="kept")
    assert User.objects.filter(username="kept").exists()


@pytest.mark.parametrize(("error", "status"), [(OperationalError, 503), (RuntimeError, 500)])
def test_log_names_the_route_and_never_the_path(db, client, caplog, error, status):
    def fail(*query):
        raise error("It broke.")

    secret = "s3cr3t" * 5
    client.raise_request_exception = False
    with connection.execute_wrapper(fail):
        assert client.get(f"/-/manage/{secret}?{secret}").status_code == status
    assert f"Answered {status}: manage" in caplog.text
    assert secret not in caplog.text
