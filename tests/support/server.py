"""A real Plainlink, started with `serve` as an operator starts it."""

import http.client
import json
import os
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import quote

from tests.support.forking import Fork
from tests.support.leftovers import ProcessGroup, kill_group
from tests.support.ports import free_port
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[2]
BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
TEST_SETTINGS = {"DJANGO_SETTINGS_MODULE": "tests.support.server_settings"}


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def json(self):
        return json.loads(self.body)


class Server:
    """Runs inside a `with` block. Keyword arguments are environment variables."""

    cwd = None
    start_seconds, answer_seconds = 90, 30
    ready_path, ready_status = "/healthz", 200

    def __init__(self, folder, *, workers=1, prefix="", **variables):
        self.port = free_port()
        self.prefix = prefix
        self.url = f"http://127.0.0.1:{self.port}{prefix}"
        self.workers = workers
        self.folder = Path(folder)
        self.log = self.folder / f"server-{self.port}.log"
        self.environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "shortener.site.settings",
            "PLAINLINK_DATA_DIR": str(folder),
            "PLAINLINK_URL": self.url,
            "PLAINLINK_FETCH": "off",
            "PLAINLINK_RATE_LIMIT": "off",
            "DATABASE_URL": "",
            **variables,
        }

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def command(self):
        options = [f"--workers={self.workers}", f"--bind=127.0.0.1:{self.port}"]
        return [sys.executable, ROOT / "manage.py", "serve", *options]

    def _launch(self):
        with self.log.open("ab") as log:
            return ProcessGroup(
                self.command(), cwd=self.cwd, env=self.environment, stdout=log, stderr=log
            )

    def start(self):
        self.process = self._launch()
        try:
            eventually(self._is_up, self.start_seconds)
        except BaseException:
            self.kill()
            raise

    def _is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(OSError):
            return self.request(self.ready_path).status == self.ready_status
        return False

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(40)
        finally:
            self.kill()

    def kill(self):
        kill_group(self.process)

    def request(self, path, *, method=None, body=None, headers=None):
        """One request on a new connection. Redirects are not followed."""
        headers = {"User-Agent": BROWSER, **(headers or {})}
        if isinstance(body, dict):
            body, headers["Content-Type"] = json.dumps(body), "application/json"
        method = method or ("GET" if body is None else "POST")
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=self.answer_seconds)
        with closing(connection):
            connection.request(method, self.prefix + path, body, headers)
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())

    def visit(self, slug, **options):
        return self.request(f"/{quote(slug)}", **options)

    def shorten(self, url, **fields):
        answer = self.request("/api/v1/links", body={"url": url, **fields})
        assert answer.status == 201, answer.text
        return answer.json()["slug"]

    def manage(self, *arguments, check=True, **variables):
        done = self._run_command(arguments, self.environment | variables)
        assert not (check and done.returncode), done.stderr
        return done

    def _run_command(self, arguments, environment):
        command = [sys.executable, ROOT / "manage.py", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True)


class PreloadedServer(Server):
    """The same workers, background process and commands, forked to save importing the libraries.

    A test of `serve` itself, of what it prints, of a reload or of imports needs a plain `Server`.
    """

    def __init__(self, folder, **options):
        super().__init__(folder, **TEST_SETTINGS | options)

    def _launch(self):
        self.log.touch()
        command = "tests.support.preloaded", f"127.0.0.1:{self.port}", self.workers
        return Fork(*command, cwd=ROOT, env=self.environment, stdout=self.log, stderr=self.log)

    def _run_command(self, arguments, environment):
        with NamedTemporaryFile("r") as out, NamedTemporaryFile("r") as err:
            process = Fork(
                "manage", *arguments, cwd=ROOT, env=environment, stdout=out.name, stderr=err.name
            )
            try:
                return subprocess.CompletedProcess(
                    arguments, process.wait(), out.read(), err.read()
                )
            finally:
                kill_group(process)
