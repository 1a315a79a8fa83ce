import pytest

from tests.urlcore.data import cases, codes
from urlcore import InvalidUrl, Level, analyze, normalize, parse, unwrap

DESTINATIONS = cases("destinations")


def label(case):
    return ascii(case["input"])[:60]


@pytest.mark.parametrize("case", [case for case in DESTINATIONS if "url" in case], ids=label)
def test_a_destination_gets_its_normal_form(case):
    assert normalize(case["input"]).href == case["url"]


@pytest.mark.parametrize("case", [case for case in DESTINATIONS if "refused" in case], ids=label)
def test_a_refusal_has_its_code_and_is_also_a_finding(case):
    with pytest.raises(InvalidUrl) as refusal:
        normalize(case["input"])
    assert refusal.value.code == case["refused"]
    assert case["refused"] in codes(case["input"])


@pytest.mark.parametrize("case", cases("relative"), ids=label)
def test_a_relative_reference_resolves_against_its_base(case):
    assert parse(case["input"], case["base"]).href == case["url"]
    assert analyze(case["input"], case["base"]).url.href == case["url"]


@pytest.mark.parametrize("case", cases("findings"), ids=label)
def test_an_address_gets_its_findings(case):
    analysis = analyze(case["input"])
    assert set(case.get("has", [])) <= codes(case["input"])
    if "site" in case:
        assert analysis.url.site == case["site"]
    if "unwraps_to" in case:
        assert unwrap(analysis.url).href == case["unwraps_to"]
    if "highest" in case:
        assert all(f.level.severity <= Level(case["highest"]).severity for f in analysis.findings)
