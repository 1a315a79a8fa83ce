import socket
import ssl

import pytest
import trustme

from shortener.fetcher.connection import tls_context
from tests.support.webserver import WebServer


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    """Stands in for DNS. Maps a name to loopback addresses, or to a function that gives them."""
    names = {}

    def getaddrinfo(host, port, *options):
        answer = names.get(host.decode())
        if answer is None:
            raise socket.gaierror(socket.EAI_NONAME, "Unknown name")
        addresses = answer() if callable(answer) else answer
        assert all(address.startswith("127.") for address in addresses)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (ip, port)) for ip in addresses]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return names


@pytest.fixture
def server():
    # A port that is free on every address leaves room for `forbidden`.
    with socket.socket() as probe:
        probe.bind(("", 0))
        port = probe.getsockname()[1]
    with WebServer(port=port) as server:
        yield server


@pytest.fixture
def forbidden(server):
    """A server on the same port, just outside the tests' reach."""
    with WebServer("127.0.0.2", server.port) as forbidden:
        yield forbidden


@pytest.fixture
def authority():
    return trustme.CA()


@pytest.fixture
def secure_server(authority, dns):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("secure.test").configure_cert(context)
    dns["secure.test"] = dns["other.test"] = ["127.0.0.1"]
    with WebServer(tls=context) as server:
        server.page("/", "<title>Secure</title>")
        yield server


@pytest.fixture
def trusted(authority):
    authority.configure_trust(tls_context())
    yield
    tls_context.cache_clear()
