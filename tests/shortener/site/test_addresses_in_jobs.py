"""The background process has no request to take an address from."""

import email
import socket

from django.utils import timezone

from shortener.identity.actors import Actor
from shortener.links.models import Link


def receive_mail(listener):
    connection, _ = listener.accept()
    connection.settimeout(30)
    with connection, connection.makefile("rb") as lines:
        connection.sendall(b"220 Ready\r\n")
        for line in lines:
            if line.upper() == b"DATA\r\n":
                break
            connection.sendall(b"250 OK\r\n")
        connection.sendall(b"354 Go on\r\n")
        body = b"".join(iter(lambda: next(lines), b".\r\n"))
        connection.sendall(b"250 OK\r\n")
    return email.message_from_bytes(body).get_payload(decode=True).decode()


def test_mail_from_a_job_has_the_public_address_with_its_prefix(live, make_link, member):
    make_link(by=Actor(member), slug="menu")
    Link.objects.update(blocked_at=timezone.now())
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        live(
            PLAINLINK_URL="https://example.edu/go",
            PLAINLINK_MAIL_URL=f"smtp://127.0.0.1:{listener.getsockname()[1]}",
        )
        text = receive_mail(listener)
    assert "https://example.edu/go/menu+" in text
    assert "https://example.edu/go/-/links" in text
