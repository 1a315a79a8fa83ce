"""One node with one worker, on its own PostgreSQL, with production's settings and rate limits."""

import itertools
import re
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.drills.processes import children_of, workers_of
from tests.support import many_links
from tests.support.leftovers import temporary_folder
from tests.support.postgres import Cluster
from tests.support.server import Server
from tests.support.webserver import WebServer

LINKS = 5000
PASSWORD = "a long phrase 7"
MEMBERS = """
from django.contrib.auth.hashers import make_password
from shortener.models import User

hashed = make_password({password!r})
for number in range({count}):
    User.objects.create(username=f"member{{number}}", password=hashed)
"""


class Node(Server):
    """The only links that it traces lead to `web`."""

    answer_seconds = 120

    def __init__(self, folder, cluster, web):
        super().__init__(
            folder,
            DATABASE_URL=cluster.url(),
            PLAINLINK_FETCH="127.0.0.1/32",
            PLAINLINK_INTRANET="on",
            PLAINLINK_RATE_LIMIT="on",
            PLAINLINK_METRICS_TOKEN="drill",
        )
        self.cluster, self.web = cluster, web
        self.unseen_slugs = itertools.cycle([many_links.slug(n) for n in range(1, LINKS + 1)])

    def sql(self, statement):
        return many_links.execute(self, statement)

    def metric(self, name):
        page = self.request("/-/metrics", headers={"Authorization": "Bearer drill"})
        return float(re.search(rf"^plainlink_{name} (.*)", page.text, re.MULTILINE)[1])

    def worker_status(self, field):
        [worker] = workers_of(self)
        return int(Path(f"/proc/{worker}/status").read_text().partition(f"{field}:")[2].split()[0])

    def background_process(self):
        [process] = children_of(self, "site.background")
        return process

    def backends_of(self, process):
        """The processes of our PostgreSQL that serve one of this process's connections."""
        sockets = set()
        for descriptor in Path(f"/proc/{process}/fd").iterdir():
            with suppress(FileNotFoundError):
                sockets.add(str(descriptor.readlink()))
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
        ports = {int(row[1][-4:], 16) for row in rows if f"socket:[{row[9]}]" in sockets}
        backends = self.sql("SELECT pid, client_port FROM pg_stat_activity")
        return [pid for pid, port in backends if port in ports]


@contextmanager
def running_node(size):
    with Cluster() as cluster, WebServer() as web, temporary_folder("plainlink-node-") as folder:
        node = Node(folder, cluster, web)
        many_links.seed(node, LINKS, MEMBERS.format(password=PASSWORD, count=size.members))
        with node:
            yield node
