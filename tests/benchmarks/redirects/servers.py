"""The servers that Plainlink is compared with, and what their processes use."""

import os
import shutil
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.benchmarks.redirects import ceiling
from tests.drills import nginx
from tests.support.server import ROOT, Server
from tests.support.waiting import eventually

WORKERS = 2
BASELINE_THREADS = 4
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


class Plainlink(Server):
    answer_seconds = 120

    def __init__(self, folder, **variables):
        super().__init__(folder, workers=WORKERS, PLAINLINK_INTRANET="on", **variables)

    def start(self):
        self.log.unlink(missing_ok=True)
        super().start()
        eventually(lambda: self.log.read_text().count("startup complete") >= WORKERS)

    @contextmanager
    def fetching_from_loopback(self):
        """The fetcher is off otherwise, because the links that we create name other sites."""
        self._restart(PLAINLINK_FETCH="127.0.0.1/32")
        yield
        self._restart(PLAINLINK_FETCH="off")

    def _restart(self, **variables):
        self.stop()
        self.environment |= variables
        self.start()


class BehindNginx(nginx.Nginx):
    """Plainlink as visitors reach it: through TLS and the shipped site."""

    def __init__(self, node):
        super().__init__([node.port])
        self.node, self.environment = node, node.environment
        self.url = f"https://127.0.0.1:{self.port}"


class Rival(Server):
    cwd = ROOT
    start_seconds = 60
    ready_path, ready_status = "/original", 302

    def gunicorn(self, module, **options):
        application = f"{__package__}.{module}:application"
        options |= {"bind": f"127.0.0.1:{self.port}", "workers": WORKERS}
        run = f"Gunicorn({application!r}, **{options!r}).run()"
        return [sys.executable, "-c", f"from shortener.site.server import Gunicorn; {run}"]


class Baseline(Rival):
    def command(self):
        return self.gunicorn("baseline", worker_class="gthread", threads=BASELINE_THREADS)


class Ceiling(Rival):
    def command(self):
        return self.gunicorn("ceiling")


class Nginx(Rival):
    def command(self):
        folder = self.log.parent
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (folder / "nginx.conf").write_text(
            f"daemon off; worker_processes {WORKERS}; pid {folder}/nginx.pid; events {{}}\n"
            "http { access_log off; keepalive_requests 100000000;\n"
            + "".join(f"{kind}_temp_path {folder}/{kind};\n" for kind in kinds)
            + f"server {{ listen 127.0.0.1:{self.port}; return 302 {ceiling.LOCATION}; }} }}"
        )
        return [NGINX, "-e", "stderr", "-c", folder / "nginx.conf"]


def children(parent):
    return Path(f"/proc/{parent}/task/{parent}/children").read_text().split()


def cpu_seconds(parent):
    """Used by a process's children, living and dead."""

    def fields(process):
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()

    ticks = sum(map(int, fields(parent)[13:15]))
    for child in children(parent):
        with suppress(OSError):
            ticks += sum(map(int, fields(child)[11:13]))
    return ticks / os.sysconf("SC_CLK_TCK")


def worker_megabytes(server, field):
    """`VmRSS` or `VmHWM` of each worker."""
    sizes = []
    for child in children(server.process.pid):
        if "background" not in Path(f"/proc/{child}/cmdline").read_text():
            status = Path(f"/proc/{child}/status").read_text()
            sizes.append(int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6)
    return sizes
