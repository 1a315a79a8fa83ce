import aiohttp
import pytest
from aiohttp.client_proto import ResponseHandler

from shortener.core.library_internals import UnsupportedLibrary

from .following import follow


@pytest.mark.parametrize(
    ("owner", "name"), [(aiohttp.TCPConnector, "_factory"), (ResponseHandler, "_payload")]
)
def test_nothing_is_requested_if_aiohttp_lacks_what_the_byte_limit_needs(
    server, monkeypatch, owner, name
):
    initialize = owner.__init__

    def initialize_without_the_attribute(self, *arguments, **options):
        initialize(self, *arguments, **options)
        delattr(self, name)

    monkeypatch.setattr(owner, "__init__", initialize_without_the_attribute)
    with pytest.raises(UnsupportedLibrary, match=f"aiohttp has no {name}"):
        follow(server.page("/", "<title>Unguarded</title>"))
    assert server.requests == []
