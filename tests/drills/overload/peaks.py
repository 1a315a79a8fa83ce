"""More work at once than a worker can do."""

import asyncio
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from http.cookies import SimpleCookie
from urllib.parse import urlencode

from shortener.core.concurrency import TIMEOUT_SECONDS
from tests.drills.load import NO_ANSWER
from tests.drills.overload.measuring import (
    Promise,
    Timed,
    all_answer,
    at_once,
    cached_visits,
    database_visits,
    timed,
)
from tests.drills.overload.node import LINKS, PASSWORD
from tests.support import many_links
from tests.support.waiting import eventually
from tests.support.webserver import Reply

MAX_MEGABYTES = 200
MAX_THREADS = 100
WAITING_CREATIONS = 24
SLOW_SITE_SECONDS = 3
RULES_ARE_LOCKED = (
    "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' AND granted"
)


def long_list(node, size):
    body = json.dumps({"url": node.web.url(), "tags": [1] * 500_000}, separators=(",", ":"))
    headers = {"Content-Type": "application/json"}
    with cached_visits(node) as visits:
        answer = timed(node.request, "/api/v1/links", body=body, headers=headers)
    yield all_answer("500,000 tags are refused", (400, 413, 422), [answer], size.slack)
    yield _redirects_go_on(visits, size)
    yield _memory_is_bounded(node)


def sign_ins(node, size):
    path = "/-/account/login/"
    page = node.request(path)
    [cookie] = SimpleCookie(page.headers["Set-Cookie"]).values()
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)[1]
    headers = {
        "Content-Type": "application/x-www-form-urlencoded",
        "Cookie": f"{cookie.key}={cookie.value}",
    }

    def sign_in(number):
        form = {"login": f"member{number}", "password": PASSWORD, "csrfmiddlewaretoken": token}
        return timed(node.request, path, body=urlencode(form), headers=headers)

    with database_visits(node) as visits:
        answers = at_once(sign_in, range(size.members))
    yield all_answer(f"{size.members} members sign in at once", (302,), answers)
    yield _visitors_notice_nothing(visits, size)


def slow_sites(node, size):
    def answer_slowly(request):
        node.web.stopping.wait(SLOW_SITE_SECONDS)
        return Reply(body="<title>Slow</title>")

    def trace(number):
        return timed(
            node.request, "/api/v1/expand", body={"url": f"{url}?{number}", "follow": True}
        )

    url = node.web.route("/slow", answer_slowly)
    with database_visits(node) as visits:
        answers = at_once(trace, range(size.members))
    yield all_answer(f"{size.members} traces of a slow site are answered", (200,), answers)
    yield _visitors_notice_nothing(visits, size)


def site_block(node, size):
    def create(number):
        return timed(node.request, "/api/v1/links", body={"url": node.web.url(f"/{number}")})

    last = LINKS + size.blocked_links
    many_links.copy_links(node, LINKS + 1, last, "wave.example")
    node.sql("ANALYZE shortener_link")
    with database_visits(node) as visits, ThreadPoolExecutor() as pool:
        block = pool.submit(node.manage, "block", "--domain", "wave.example")
        eventually(lambda: block.done() or node.sql(RULES_ARE_LOCKED), 300)
        answers = at_once(create, range(WAITING_CREATIONS))
        block.result()
    eventually(lambda: node.visit(many_links.slug(last)).status == 410)
    # On a slow machine the block may take longer than a creation is allowed to wait.
    may_give_up = max(answer.seconds for answer in answers) > TIMEOUT_SECONDS
    text = f"{WAITING_CREATIONS} creations wait for a block of {size.blocked_links:,} links"
    yield all_answer(text, (201, 503) if may_give_up else (201,), answers)
    yield _visitors_notice_nothing(visits, size)


def crowd(node, size):
    with cached_visits(node) as visits:
        answers = asyncio.run(_ask_together(node.port, size.crowd))
    served = [answer for answer in answers if answer.status == 200]
    excess = [answer for answer in answers if answer.status != 200]
    slowest = max((answer.seconds for answer in served), default=0)
    yield Promise(
        f"Of {size.crowd:,} page requests at once, a full queue is served",
        f"{len(served):,}, the slowest in {slowest:.2f} s",
        len(served) >= 100,
    )
    if excess:
        yield all_answer("The rest get 503 with `Retry-After`", (503,), excess, size.slack)
    # A thread that the worker has started stays, so this is also the peak.
    threads = node.worker_status("Threads")
    yield Promise(f"At most {MAX_THREADS} threads", str(threads), threads <= MAX_THREADS)
    yield _memory_is_bounded(node)
    yield _redirects_go_on(visits, size)


async def _ask_together(port, count):
    async def ask(reader, writer):
        began = time.monotonic()
        writer.write(b"GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n")
        answer = await reader.read()
        writer.close()
        status = int(answer[9:12] or NO_ANSWER)
        if status == 503 and b"\r\nretry-after: " not in answer.lower():
            status = NO_ANSWER
        return Timed(status, time.monotonic() - began)

    async with asyncio.timeout(120):
        streams = [await asyncio.open_connection("127.0.0.1", port) for _ in range(count)]
        return await asyncio.gather(*(ask(*stream) for stream in streams))


def _visitors_notice_nothing(visits, size):
    return all_answer("Previews, redirects and `/healthz` answer", (200, 302), visits, size.slack)


def _redirects_go_on(visits, size):
    return all_answer("Cached redirects answer", (302,), visits, size.slack)


def _memory_is_bounded(node):
    peak = node.worker_status("VmHWM") * 1024 / 1e6
    text = f"The worker stays under {MAX_MEGABYTES} MB"
    return Promise(text, f"{peak:.0f} MB at the peak", peak < MAX_MEGABYTES)
