from tests.urlcore.data import cases
from urlcore import analyze

READ_HOSTS = "addresses => addresses.map(address => new URL(address).hostname)"


def test_chromium_reads_the_same_host_from_every_address_that_we_accept(browser):
    analyses = [analyze(case["input"]) for case in cases("destinations") + cases("findings")]
    analyses += [analyze(case["input"], case["base"]) for case in cases("relative")]
    urls = [analysis.url for analysis in analyses if analysis.error is None]
    assert len(urls) > 70
    with browser.new_page() as page:
        for form in ("href", "display"):
            hosts = page.evaluate(READ_HOSTS, [getattr(url, form) for url in urls])
            assert hosts == [url.host for url in urls]
