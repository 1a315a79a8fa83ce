"""The sweeps pass only because the product is sound: a planted fault is reported."""

from django.utils.safestring import mark_safe

from shortener.links.pages import views
from tests.hardening.sender import Request
from tests.hardening.values import MARKUP


def test_unescaped_markup_is_reported(world, monkeypatch):
    monkeypatch.setattr(views, "EXAMPLES", [(mark_safe(MARKUP), "example.org")])
    sender = world.sender("visitor")
    sender.send(Request("GET", "/"))
    assert "live markup" in sender.report()


def test_a_crash_is_reported(world, monkeypatch):
    monkeypatch.setattr(views, "create_link", lambda text, **options: int(text))
    sender = world.sender("visitor")
    sender.send(Request("POST", "/", fields={"url": b"example.org"}))
    assert "ValueError at pages/views.py" in sender.report()
