import re

import pytest

from tests.urlcore.data import codes
from urlcore import parse
from urlcore.checks.hosts import has_many_publishers
from urlcore.host_lists import MAX_LABELS, SHARED_HOSTS, SHORTENERS
from urlcore.wrappers.formats import WRAPPER_HOSTS

PATTERNS = [*SHARED_HOSTS, *SHORTENERS, *WRAPPER_HOSTS]


def test_every_listed_host_is_written_so_that_it_can_match():
    for pattern in PATTERNS:
        assert re.fullmatch(r"(\*\.)?(?!www\.)([a-z0-9-]+\.)+[a-z]+", pattern), pattern
        assert pattern.count(".") < MAX_LABELS
    assert all(path == path.lower() for paths in SHORTENERS.values() for path in paths)


def test_every_listed_host_has_many_publishers():
    for pattern in PATTERNS:
        assert has_many_publishers(parse(f"https://{pattern.removeprefix('*.')}/")), pattern


@pytest.mark.parametrize(
    ("address", "hides"),
    [
        ("www.linkedin.com/slink?code=a", True),
        ("de.linkedin.com//%73link?code=a", True),
        ("protect-eu.mimecast.com/s/A?domain=example.org", True),
        ("l.de-1.a.mimecastprotect.com/l?domain=example.org", True),
        ("u1.ct.sendgrid.net/ls/click?upn=A", True),
        ("www.linkedin.com/in/anna", False),
        ("www.mimecast.com/solutions/", False),
        ("share.google/", False),
        ("notbit.ly/a", False),
    ],
)
def test_a_site_with_other_uses_is_a_shortener_only_on_the_listed_paths(address, hides):
    assert ("shortener-host" in codes(address)) is hides
