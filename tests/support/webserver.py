"""A scriptable HTTP(S) server on loopback that records what it was asked.

with WebServer() as server:
    server.redirect("/old", "/new")
    server.page("/new", "<title>Hello</title>")
    server.route("/echo", lambda request: Reply(body=request.target))
    ...  # fetch server.url("/old")
    assert server.targets == ["/old", "/new"]
"""

import ssl
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler
from ipaddress import ip_address
from socketserver import ThreadingTCPServer


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes


@dataclass
class Reply:
    """Text goes out as UTF-8, in headers too. Give headers as pairs to repeat a name.

    An iterable body is streamed without a Content-Length. With `status=None` the body is all
    that is sent, for answers that are not valid HTTP.
    """

    status: int | None = 200
    headers: Mapping | Iterable[tuple] = ()
    body: str | bytes | Iterable[bytes] = b""

    def parts(self):
        whole = isinstance(self.body, str | bytes)
        body = [_bytes(self.body)] if whole else self.body
        if self.status is not None:
            pairs = self.headers.items() if isinstance(self.headers, Mapping) else self.headers
            headers = [*pairs, ("Connection", "close")]
            if whole and not any(name.lower() == "content-length" for name, _ in headers):
                headers.append(("Content-Length", str(len(body[0]))))
            lines = [_bytes(name) + b": " + _bytes(value) for name, value in headers]
            yield b"\r\n".join([b"HTTP/1.1 %d Scripted" % self.status, *lines, b"", b""])
        yield from body


class WebServer:
    """Serves inside a `with` block. Unknown paths get 404.

    A route that should hang can wait on `stopping`, which is set when the block ends.
    """

    def __init__(self, host="127.0.0.1", port=0, tls: ssl.SSLContext | None = None):
        if not ip_address(host).is_loopback:
            raise ValueError("Test servers listen on loopback only.")
        self.requests: list[Request] = []
        self.stopping = threading.Event()
        self.routes = {}
        self.tls = tls
        self._listener = _Listener((host, port), _Handler)
        self._listener.owner = self
        self.host, self.port = self._listener.server_address

    def __enter__(self):
        threading.Thread(target=self._listener.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stopping.set()
        self._listener.shutdown()
        self._listener.server_close()

    @property
    def targets(self):
        return [request.target for request in self.requests]

    def url(self, path="/", host=None):
        return f"{'https' if self.tls else 'http'}://{host or self.host}:{self.port}{path}"

    def route(self, path, reply):
        """Answer `path`, with any query, by a Reply or a function from Request to Reply.

        Like `page` and `redirect`, it returns the route's URL.
        """
        self.routes[path] = reply
        return self.url(path)

    def page(self, path, html, status=200):
        return self.route(path, Reply(status, {"Content-Type": "text/html; charset=utf-8"}, html))

    def redirect(self, path, location, status=302):
        return self.route(path, Reply(status, {"Location": location}))


class _Listener(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def finish_request(self, request, client_address):
        # Clients under test hang up and reject certificates on purpose.
        with suppress(ConnectionError, ssl.SSLError):
            if self.owner.tls:
                request = self.owner.tls.wrap_socket(request, server_side=True)
            with request:
                super().finish_request(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        owner = self.server.owner
        target = self.requestline.split()[1]  # self.path has leading slashes collapsed.
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, target, self.headers, body)
        owner.requests.append(request)
        reply = owner.routes.get(target) or owner.routes.get(target.partition("?")[0], Reply(404))
        for part in (reply(request) if callable(reply) else reply).parts():
            self.wfile.write(part)
            if self.command == "HEAD" or owner.stopping.is_set():
                break

    do_HEAD = do_POST = do_GET

    def log_message(self, *arguments):
        pass


def _bytes(value):
    return value.encode() if isinstance(value, str) else value
