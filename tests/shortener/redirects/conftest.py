import pytest


@pytest.fixture(scope="package")
def server(new_server):
    with new_server(workers=2) as running:
        yield running
