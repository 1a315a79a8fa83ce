import io

import pytest
import zxingcpp
from django.urls import reverse
from PIL import Image

from shortener.links.create import name_link

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("slug", ["menu", "Grüße", "old/a.b", "x.svg", "a b?#%", "𐐀" * 200])
def test_png_holds_the_public_address_whatever_the_host(client, make_link, slug):
    link = make_link()
    name_link(link, slug)
    link.save()
    answer = client.get(reverse("qr", args=[slug, "png"]), HTTP_HOST="internal.lan")
    assert answer["Content-Type"] == "image/png"
    decoded = zxingcpp.read_barcode(Image.open(io.BytesIO(answer.content)).convert("L"))
    assert decoded.text == link.short_url
    assert decoded.text.startswith("http://short.example/")


def test_unknown_link_has_no_code(client):
    assert client.get("/-/qr/nothing.svg").status_code == 404


@pytest.mark.parametrize(
    ("address", "warned"),
    [("http://127.0.0.1:8000", True), ("http://go.lan", True), ("https://go.example.org", False)],
)
def test_local_address_is_pointed_out(client, settings, address, warned):
    settings.PLAINLINK_URL = address
    page = client.post("/", {"url": "example.net", "slug": "x"}, follow=True).text
    assert f">{address}/x</code></figcaption>" in page
    assert ("This is a local address" in page) == warned
