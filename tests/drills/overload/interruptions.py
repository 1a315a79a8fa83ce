"""The database or one of the node's processes goes away, or stops without ending."""

import os
import secrets
import signal
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress

import psycopg

from shortener.database.configuration import POOL
from tests.drills.overload.measuring import Promise, all_answer, timed, within
from tests.drills.processes import is_listening
from tests.support.waiting import eventually

RESUME_SECONDS = 5
RESTART_SECONDS = 30


def failure_log(node, size):
    """Django answers 503 when it runs out of connections, and the fast lane during an outage."""
    secret = secrets.token_urlsafe(24)
    path = f"/-/manage/{secret}"
    count = POOL["max_size"] + 1
    with ThreadPoolExecutor(count) as pool, psycopg.connect(node.cluster.url()) as transaction:
        transaction.execute("LOCK TABLE shortener_link")
        asked = [pool.submit(node.request, path) for _ in range(count)]
        statuses = [next(as_completed(asked)).result().status]
    with _database_stopped(node):
        statuses.append(node.request(path).status)
    eventually(lambda: node.request("/healthz").status == 200)
    log = node.log.read_text()
    named, leaked = log.count("Answered 503: manage"), log.count(secret)
    yield Promise(
        "A 503 is logged with its route's name, never its path",
        f"Lines with the name: {named}; with the path: {leaked}",
        statuses == [503, 503] and named > 0 and not leaked,
    )


def database_away(node, size):
    slug = _traced_link(node)
    with _database_stopped(node):
        time.sleep(size.outage_seconds)
    text = f"After {size.outage_seconds} s without the database, traces resume"
    yield within(text, RESUME_SECONDS * size.slack, _seconds_until_traced(node, slug))


def frozen_connections(node, size):
    slug = _traced_link(node)
    yield from _restart_after_freezing(
        node, size, slug, node.backends_of(node.background_process())
    )


def stopped_background(node, size):
    slug = _traced_link(node)
    yield from _restart_after_freezing(node, size, slug, [node.background_process()])


def node_start(node, size):
    node.stop()
    with ThreadPoolExecutor() as pool:
        starting = pool.submit(node.start)
        eventually(lambda: starting.done() or is_listening(node.port), node.start_seconds)
        first = timed(node.request, "/original")
        starting.result()
    yield all_answer("Once the port opens, a visit is answered", (302,), [first], size.slack)


def kill_master(node, size):
    visits, killed_at = [], time.monotonic()
    node.process.kill()

    def is_closed():
        visits.append(timed(node.request, "/original"))
        return not is_listening(node.port)

    eventually(is_closed, 60)
    yield within("The workers give up the port", size.slack, time.monotonic() - killed_at)
    slowest = max(visit.seconds for visit in visits)
    yield within("Until then, a visit is answered or refused", size.slack, slowest)
    node.kill()
    node.start()


def _restart_after_freezing(node, size, slug, processes):
    starts, frozen_at = node.metric("background_starts_total"), time.monotonic()
    bound, running = RESTART_SECONDS * size.slack, set()

    def has_restarted():
        running.add(node.metric("background_running"))
        time.sleep(0.1)
        return node.metric("background_starts_total") > starts

    with _frozen(processes):
        while not has_restarted() and time.monotonic() < frozen_at + bound:
            pass
        _seconds_until_traced(node, slug)
        yield within("Traces resume", bound, time.monotonic() - frozen_at)
    restarts = node.metric("background_starts_total") - starts
    yield Promise(
        "The metrics show the stall and the restart",
        f"running fell to {min(running):.0f}; starts rose by {restarts:.0f}",
        0 in running and restarts >= 1 and node.metric("background_running") == 1,
    )


@contextmanager
def _frozen(processes):
    def send(number):
        for process in processes:
            with suppress(ProcessLookupError):
                os.kill(process, number)

    send(signal.SIGSTOP)
    try:
        yield
    finally:
        send(signal.SIGCONT)


@contextmanager
def _database_stopped(node):
    node.cluster.stop()
    try:
        yield
    finally:
        node.cluster.start()


def _traced_link(node):
    """Waiting for its trace also shows that the background process is at work."""
    eventually(lambda: node.request("/healthz").status == 200)
    slug = node.shorten(node.web.page(f"/{secrets.token_hex(4)}", "<title>Here</title>"))
    eventually(lambda: _last_trace(node, slug), 120)
    return slug


def _seconds_until_traced(node, slug):
    began, before = time.monotonic(), _last_trace(node, slug)
    node.sql(f"UPDATE shortener_link SET trace_due_at = now() WHERE slug = '{slug}'")
    eventually(lambda: _last_trace(node, slug) != before, 120)
    return time.monotonic() - began


def _last_trace(node, slug):
    link = f"SELECT id FROM shortener_link WHERE slug = '{slug}'"
    return node.sql(f"SELECT checked_at FROM shortener_trace WHERE link_id = ({link})")
