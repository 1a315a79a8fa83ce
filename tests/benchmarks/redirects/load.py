"""One run of wrk, with checks that the answers were right and were counted."""

import itertools
import random
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.redirects import ceiling, links, servers

CONNECTIONS = 64
SCRIPT = Path(__file__).with_name("visits.lua")


@dataclass
class Run:
    rate: float
    p99_ms: float
    server_cpu_us: float
    database_cpu_us: float


class Load:
    def __init__(self, cluster):
        self.postmaster = int((cluster.data / "postmaster.pid").read_text().split()[0])
        self.seeds = itertools.count(1)
        self.faults = []
        self.sampled = self.served = self.stored = 0

    def run(self, server, kind, count, seconds):
        counts = not isinstance(server, servers.Rival)
        stored_before = links.stored_clicks(server) if counts else 0
        parents = (server.process.pid, self.postmaster)
        cpu_before = [servers.cpu_seconds(parent) for parent in parents]
        seed = next(self.seeds)
        command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=30s"]
        command += ["-s", SCRIPT, server.url, "--", kind, str(count), str(seed)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            samples, draw = 0, random.Random(seed)
            while wrk.poll() is None:
                samples += self._sample(
                    server, None if kind == "unknown" else draw.randint(1, count)
                )
                time.sleep(0.1)
            figures = map(int, wrk.stdout.read().splitlines()[-1].split())
        requests, microseconds, p99, not_redirected, broken = figures
        cpu = [
            (servers.cpu_seconds(parent) - before) * 1e6 / max(1, requests)
            for parent, before in zip(parents, cpu_before, strict=True)
        ]
        expected = {"unknown": requests, "flood": requests // 2}.get(kind, 0)
        if broken or abs(not_redirected - expected) > (CONNECTIONS if kind == "flood" else 0):
            self.fault(server, f"{kind}: {broken} broken, {not_redirected} of {requests} refused")
        if counts:
            self._check_clicks(server, stored_before, requests - not_redirected + samples)
        return Run(requests / microseconds * 1e6, p99 / 1000, *cpu)

    def fault(self, server, text):
        self.faults.append(f"{type(server).__name__}, {text}")

    def _sample(self, server, number):
        """Visit one link, or an unknown slug, and say whether that was a click."""
        answer = server.visit("unknown" if number is None else links.slug(number))
        expected = (404, None) if number is None else (302, links.destination(number))
        if isinstance(server, servers.Ceiling | servers.Nginx):
            expected = (302, ceiling.LOCATION)
        self.sampled += 1
        if (found := (answer.status, answer.headers["Location"])) != expected:
            self.fault(server, f"expected {expected}, got {found}")
        return answer.status == 302

    def _check_clicks(self, server, before, served):
        time.sleep(1)
        stored = links.stored_clicks(server) - before
        self.served += served
        self.stored += stored
        # wrk leaves without reading the last answer on each connection.
        if not served <= stored <= served + CONNECTIONS:
            self.fault(server, f"{served} redirects served, {stored} clicks stored a second later")


@contextmanager
def repeating(*actions):
    """Repeat each action in a thread of its own. An action that fails fails the benchmark."""
    stopping = threading.Event()

    def repeat(action):
        while not stopping.is_set():
            action()

    with ThreadPoolExecutor(len(actions)) as pool:
        running = [pool.submit(repeat, action) for action in actions]
        try:
            yield
        finally:
            stopping.set()
    for thread in running:
        thread.result()
