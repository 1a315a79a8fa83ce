"""The shipped nginx site, with only its ports, nodes and file names replaced."""

import http.client
import json
import shutil
import ssl
import tempfile
from contextlib import closing
from pathlib import Path

import trustme

from tests.drills.processes import is_listening, system_program
from tests.support.leftovers import ProcessGroup, Watchdog, kill_group
from tests.support.ports import free_port
from tests.support.server import BROWSER, ROOT, Response
from tests.support.waiting import eventually

HOST = "short.example"
# Like Debian's, it logs everything that the site does not take over.
MAIN_FILE = """
daemon off;
worker_processes auto;
pid nginx.pid;
error_log main-error.log info;
events { worker_connections 768; }
http {
    access_log main-access.log;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path other; uwsgi_temp_path other; scgi_temp_path other;
    include site.conf;
}
"""


class Nginx:
    def __init__(self, node_ports):
        self.node_ports = node_ports
        self.port, self.plain_port = free_port(), free_port()

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="plainlink-nginx-"))
        self.watchdog = Watchdog('rm -rf "$1"', self.folder)
        self.folder.chmod(0o755)
        authority = trustme.CA()
        certificate = authority.issue_cert(HOST, "127.0.0.1")
        certificate.cert_chain_pems[0].write_to_path(self.folder / "fullchain.pem")
        certificate.private_key_pem.write_to_path(self.folder / "privkey.pem")
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        authority.configure_trust(self.tls)
        (self.folder / "site.conf").write_text(self._site())
        (self.folder / "nginx.conf").write_text(MAIN_FILE)
        self.process = ProcessGroup(
            [system_program("nginx"), "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]
        )
        eventually(lambda: is_listening(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None, self.logs()
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.wait()
        kill_group(self.process)
        shutil.rmtree(self.folder)
        self.watchdog.dismiss()

    def _site(self):
        site = (ROOT / "deploy/nginx.conf").read_text()
        [node] = [line for line in site.splitlines() if "127.0.0.1:8000" in line]
        for shipped, ours in {
            node: "\n".join(node.replace("8000", str(port)) for port in self.node_ports),
            "listen [::]": "# listen [::]",
            "listen 80 ": f"listen 127.0.0.1:{self.plain_port} ",
            "listen 443 ": f"listen 127.0.0.1:{self.port} ",
            f"/etc/letsencrypt/live/{HOST}": str(self.folder),
            "/var/log/nginx": str(self.folder),
            "/var/www/html": str(self.folder),
        }.items():
            assert shipped in site
            site = site.replace(shipped, ours)
        return site

    def logs(self):
        return "".join(path.read_text() for path in self.folder.glob("*.log"))

    def request(self, path, *, body=None, headers=None, tls=True, source="127.0.0.1"):
        headers = {"User-Agent": BROWSER, "Host": HOST, **(headers or {})}
        if isinstance(body, dict):
            body, headers["Content-Type"] = json.dumps(body), "application/json"
        options = {"timeout": 30, "source_address": (source, 0)}
        connection = (
            http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls, **options)
            if tls
            else http.client.HTTPConnection("127.0.0.1", self.plain_port, **options)
        )
        with closing(connection):
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())
