import json

import pytest

from tests.urlcore.data import conformance
from urlcore import InvalidUrl, parse


def rows(name):
    return [row for row in json.loads(conformance(name)) if isinstance(row, dict)]


def parsed(text, base=None):
    try:
        return parse(text, base)
    except InvalidUrl:
        return None


def test_parse_passes_the_web_platform_tests():
    tests = rows("urltestdata.json")
    assert len(tests) >= 891
    for row in tests:
        url = parsed(row["input"], row.get("base"))
        if row.get("failure"):
            assert url is None, row
            continue
        assert (
            url.href,
            f"{url.scheme}:",
            url.username,
            url.password,
            url.host,
            url.path,
        ) == tuple(
            row[key] for key in ("href", "protocol", "username", "password", "hostname", "pathname")
        )
        assert url.port == (int(row["port"]) if row["port"] else None)
        assert (url.query, url.fragment) == (row["search"][1:], row["hash"][1:])
        assert url.origin == row.get("origin", url.origin)
        assert (
            "".join(url.password if p.kind == "password" else p.text for p in url.parts) == url.href
        )


@pytest.mark.parametrize("name", ["toascii.json", "IdnaTestV2.json"])
def test_parse_reads_international_hosts_as_the_standard_does(name):
    tests = [row for row in rows(name) if row["input"]]
    assert len(tests) > 50
    for row in tests:
        url = parsed(f"https://{row['input']}/x")
        assert (url and url.host) == row["output"], row


def test_site_passes_the_public_suffix_tests():
    lines = conformance("public-suffix.txt").splitlines()
    tests = [line.split() for line in lines if line and not line.startswith(("//", "null"))]
    assert len(tests) > 70
    for host, site in tests:
        expected = None if site == "null" else parse(f"https://{site}/").host
        assert parse(f"https://{host}/").site == expected, host
