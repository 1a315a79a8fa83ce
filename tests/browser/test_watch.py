import pytest

from tests.browser.watch import Watch

MARKUP = {
    "CSP violation": "<meta http-equiv=content-security-policy content=\"style-src 'none'\">"
    "<style>p {}</style>",
    "Script error": "<script>missing()</script>",
    "Request outside": "<img src=/logo.png>",
}


@pytest.mark.parametrize("fault", MARKUP)
def test_fault_is_noticed_on_our_pages_and_not_on_a_destination(page, web, fault):
    address = web.page("/go/page", MARKUP[fault])
    watch = Watch()
    watch.attach(page.context)
    page.goto(address)
    assert watch.faults == []

    watch.prefixes[int(page.evaluate("location.port"))] = "/go"
    page.reload()
    assert [each[: len(fault)] for each in watch.faults] == [fault]
