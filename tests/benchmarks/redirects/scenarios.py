"""The kinds of work, and the target for each."""

import itertools
import time
from collections import defaultdict
from contextlib import ExitStack, closing, contextmanager
from dataclasses import astuple, dataclass
from functools import cached_property
from http.client import HTTPConnection
from statistics import median

from tests.benchmarks.redirects import links, servers
from tests.benchmarks.redirects.load import Run, repeating
from tests.support.many_links import destination, execute, slug
from tests.support.webserver import Reply

HOT_LINKS = 1000
SLOW_TRACES = 20
TRACE_SECONDS = 2
FLOODS = 4
WATCHERS = 8


@dataclass
class Size:
    links: int
    fewer_links: int
    seconds: int
    # Long enough to fill the workers' caches.
    warm_seconds: int
    repeats: int


@dataclass
class Target:
    work: str
    target: str
    measured: str
    met: bool | None


class Scenarios:
    # They run in this order. Creations come last, because they make the table grow.
    NAMES = (
        *("hot", "nginx", "uniform", "unknown", "busy", "blocks"),
        *("previews", "buttons", "cold-previews", "memory", "growth", "domains"),
        *("creation", "batch"),
    )

    def __init__(self, size, load, web, start, new_plainlink):
        """`start` runs a server until the benchmark ends."""
        self.size, self.load, self.web = size, load, web
        self.start, self.new_plainlink = start, new_plainlink
        self.plainlink = new_plainlink(size.links)
        self.baseline = self.rival(servers.Baseline)
        self.runs = defaultdict(list)
        load.run(self.baseline, "hot", HOT_LINKS, 1)

    def run(self, name):
        return getattr(self, name.replace("-", "_"))()

    def rival(self, kind):
        url = self.plainlink.environment["DATABASE_URL"]
        return self.start(kind(self.plainlink.folder, DATABASE_URL=url))

    @cached_property
    def token(self):
        return self.plainlink.manage("token", "member").stdout.strip()

    def measure(self, work, name, server, kind, count):
        self.runs[work, name].append(self.load.run(server, kind, count, self.size.seconds))

    def typical(self, work, name):
        return Run(*map(median, zip(*map(astuple, self.runs[work, name]), strict=True)))

    def ratio(self, work, name="Plainlink", to="baseline"):
        return self.typical(work, name).rate / self.typical(work, to).rate

    def at_least(self, wanted, work):
        times = self.ratio(work)
        measured = f"{times:.{1 if times >= 3 else 2}f}×"
        return Target(work, f"At least {wanted}× the baseline", measured, times >= wanted)

    def compare_hot(self, work, server, kind, warm_seconds):
        self.load.run(server, kind, HOT_LINKS, warm_seconds)
        for _ in range(self.size.repeats):
            self.measure(work, "Plainlink", server, kind, HOT_LINKS)
            self.measure(work, "baseline", self.baseline, "hot", HOT_LINKS)

    def compare_cold(self, work, kind):
        for _ in range(self.size.repeats):
            links.empty_caches(self.plainlink)
            self.measure(work, "baseline", self.baseline, "uniform", self.size.links)
            self.measure(work, "Plainlink", self.plainlink, kind, self.size.links)

    def hot(self):
        work = f"{HOT_LINKS:,} hot links"
        contenders = {"Plainlink": self.plainlink, "baseline": self.baseline}
        contenders |= {"ceiling": self.rival(servers.Ceiling), "nginx": self.rival(servers.Nginx)}
        for server in contenders.values():
            self.load.run(server, "hot", HOT_LINKS, 1)
        for _, (name, server) in itertools.product(range(self.size.repeats), contenders.items()):
            self.measure(work, name, server, "hot", HOT_LINKS)
        share = self.ratio(work, to="ceiling")
        tail = self.typical(work, "Plainlink").p99_ms / self.typical(work, "baseline").p99_ms
        yield self.at_least(25, work)
        yield Target(work, "At least 70% of the ceiling", f"{share:.0%}", share >= 0.7)
        yield Target(work, "p99 at most 10% of the baseline's", f"{tail:.1%}", tail <= 0.1)

    def nginx(self):
        work = f"{HOT_LINKS:,} hot links, behind nginx with TLS"
        with servers.BehindNginx(self.plainlink) as front:
            self.compare_hot(work, front, "hot", 1)
        yield Target(work, "None", f"{self.ratio(work):.1f}× the baseline", None)

    def uniform(self):
        work = f"Uniform over {self.size.links:,} links, cache cold"
        self.compare_cold(work, "uniform")
        yield self.at_least(5, work)

    def unknown(self):
        work, evicted = "Random unknown slugs", []
        for _ in range(self.size.repeats):
            self.measure(work, "baseline", self.baseline, "unknown", 1)
            with self.watching_hot_links(evicted):
                self.measure(work, "Plainlink", self.plainlink, "unknown", 1)
        yield self.at_least(5, work)
        yield Target(work, "No hot link is evicted", f"{len(evicted)} evicted", not evicted)

    @contextmanager
    def watching_hot_links(self, evicted):
        """Change the links behind the workers' backs: only a cache still knows the old address."""

        def differing():
            for connection, number in itertools.product(kept, range(1, HOT_LINKS + 1)):
                connection.request("HEAD", f"/{slug(number)}")
                with connection.getresponse() as answer:
                    if answer.headers["Location"] != destination(number):
                        yield number

        change = f"UPDATE shortener_link SET url = {{}} WHERE {links.first(HOT_LINKS)}"
        with ExitStack() as stack:
            # A kept connection stays with one worker.
            address = ("127.0.0.1", self.plainlink.port)
            kept = [stack.enter_context(closing(HTTPConnection(*address))) for _ in range(3)]
            assert not list(differing())
            execute(self.plainlink, change.format("url || '#'"))
            yield
            evicted.extend(differing())
        execute(self.plainlink, change.format("rtrim(url, '#')"))
        links.empty_caches(self.plainlink)

    def busy(self):
        work = f"Hot links during {SLOW_TRACES} slow traces and a stream of creations"
        server, serial, created, traced = self.plainlink, itertools.count(), [], []

        def answer_slowly(request):
            self.web.stopping.wait(TRACE_SECONDS)
            return Reply(body="<title>Slow</title>")

        def trace():
            body = {"url": f"{slow}?{next(serial)}", "follow": True}
            answer = server.request("/api/v1/expand", body=body)
            traced.append(answer.status == 200 and answer.json()["outcome"] == "arrived")
            if not traced[-1]:
                time.sleep(TRACE_SECONDS)

        def create():
            created.append(server.shorten(f"{slow}?{next(serial)}"))

        slow = self.web.route("/slow", answer_slowly)
        seconds = 0
        links.cancel_traces(server)
        with server.fetching_from_loopback():
            # New workers import the fetcher and the API on first use.
            with repeating(*[trace] * SLOW_TRACES):
                self.load.run(server, "hot", HOT_LINKS, 1)
            traced.clear()
            for _ in range(self.size.repeats):
                self.measure(work, "Plainlink, undisturbed", server, "hot", HOT_LINKS)
                started = time.monotonic()
                with repeating(create, *[trace] * SLOW_TRACES):
                    self.measure(work, "Plainlink", server, "hot", HOT_LINKS)
                seconds += time.monotonic() - started
                links.cancel_traces(server)
        share = self.ratio(work, to="Plainlink, undisturbed")
        measured = (
            f"{share:.0%}, with {len(created) / seconds:.0f} creations a second; "
            f"{sum(traced)} of {len(traced)} traces arrived"
        )
        yield Target(work, "At least half the hot figure", measured, share >= 0.5 and all(traced))

    def blocks(self):
        server, delays = self.plainlink, []

        def status(connection, name):
            connection.request("HEAD", f"/{name}")
            with connection.getresponse() as answer:
                answer.read()
                return answer.status

        def block_a_cached_link():
            name = server.shorten(self.web.url())
            address = ("127.0.0.1", server.port)
            with ExitStack() as stack:
                kept = [
                    stack.enter_context(closing(HTTPConnection(*address))) for _ in range(WATCHERS)
                ]
                assert {status(connection, name) for connection in kept} == {302}
                started = last_redirect = time.monotonic()
                links.block(server, name)
                while kept and last_redirect < started + 10:
                    asked = time.monotonic()
                    if kept := [each for each in kept if status(each, name) == 302]:
                        last_redirect = asked
                delays.append(last_redirect - started)

        with repeating(block_a_cached_link):
            self.load.run(server, "hot", HOT_LINKS, self.size.seconds)
        measured = f"{max(delays):.2f} s at worst, of {len(delays)} blocks"
        yield Target(
            "A block, under the hot load", "In effect within 1 s", measured, max(delays) <= 1
        )

    def previews(self):
        work = f"Previews of {HOT_LINKS:,} hot links"
        self.compare_hot(work, self.plainlink, "hot_previews", self.size.warm_seconds)
        yield self.at_least(10, work)

    def buttons(self):
        work = f"{HOT_LINKS:,} warned and preview-first links, with their button"
        with links.showing_previews(self.plainlink, HOT_LINKS):
            self.compare_hot(work, self.plainlink, "buttons", self.size.warm_seconds)
        yield self.at_least(10, work)

    def cold_previews(self):
        work = f"Previews, uniform over {self.size.links:,} links, cache cold"
        self.load.run(self.plainlink, "uniform_previews", self.size.links, 1)
        self.compare_cold(work, "uniform_previews")
        yield self.at_least(0.6, work)

    def memory(self):
        work, sizes = "A flood of distinct slugs, agents and referrers", []
        self.load.run(self.plainlink, "uniform", self.size.links, self.size.warm_seconds)
        for _ in range(FLOODS):
            self.measure(work, "Plainlink", self.plainlink, "flood", self.size.links)
            sizes.append(max(servers.worker_megabytes(self.plainlink, "VmRSS")))
        peak = max(servers.worker_megabytes(self.plainlink, "VmHWM"))
        yield Target(work, "At most 150 MB a worker", f"{peak:.0f} MB at the peak", peak <= 150)
        course = ", ".join(f"{size:.0f}" for size in sizes)
        flat = sizes[-1] <= sizes[FLOODS // 2 - 1] * 1.05
        yield Target(work, "Flat: within 5% over the second half", f"{course} MB", flat)

    def growth(self):
        work = "Every visit a cache miss"
        smaller = self.new_plainlink(self.size.fewer_links)
        many, few = (f"Plainlink, {n:,} links" for n in (self.size.links, self.size.fewer_links))
        cases = [
            (many, self.plainlink, self.size.links),
            (few, smaller, self.size.fewer_links),
        ]
        self.load.run(smaller, "uniform", self.size.fewer_links, 1)
        for _, (name, server, count) in itertools.product(range(self.size.repeats), cases):
            links.forget_clicks(server)
            with repeating(lambda server=server: (links.empty_caches(server), time.sleep(0.5))):
                self.measure(work, name, server, "walk", count)
        share = self.ratio(work, many, to=few)
        target = f"{self.size.links:,} links within 20% of {self.size.fewer_links:,}"
        yield Target(work, target, f"{share - 1:+.0%}", share >= 0.8)

    def domains(self):
        work, server = f"One hot link on each of {HOT_LINKS:,} domains", self.plainlink
        links.add_domains(server, HOT_LINKS)
        cases = {"Plainlink": "domains", "Plainlink, as many on the main domain": "hot"}
        for kind in cases.values():
            self.load.run(server, kind, HOT_LINKS, 1)
        for _, (name, kind) in itertools.product(range(self.size.repeats), cases.items()):
            self.measure(work, name, server, kind, HOT_LINKS)
        share = self.ratio(work, to=list(cases)[1])
        yield Target(work, "Within 10% of one domain", f"{share - 1:+.0%}", share >= 0.9)

    def creation(self):
        work, server, seconds = "Creation through the API", self.plainlink, self.size.seconds
        self.load.create(server, 1, self.token)
        for _ in range(self.size.repeats):
            self.measure(work, "baseline", self.baseline, "hot", HOT_LINKS)
            self.runs[work, "Plainlink"].append(self.load.create(server, seconds, self.token))
            self.runs[work, "Plainlink, anonymous"].append(self.load.create(server, seconds))
        yield self.at_least(0.4, work)
        times = self.ratio(work, "Plainlink, anonymous")
        yield Target(f"{work}, anonymous", "None", f"{times:.2f}× the baseline", None)

    def batch(self):
        work, server, seconds = "Links created in batches", self.plainlink, self.size.seconds
        for _ in range(self.size.repeats):
            self.measure(work, "baseline", self.baseline, "hot", HOT_LINKS)
            run = self.load.create_batches(server, seconds, self.token)
            self.runs[work, "Plainlink"].append(run)
        yield self.at_least(1.5, work)
