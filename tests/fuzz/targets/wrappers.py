"""Opening wrapper links, and finding carried addresses."""

from base64 import urlsafe_b64encode
from urllib.parse import quote

import urlcore
from urlcore.wrappers import MAX_WRAPPERS, broken_wrapper
from urlcore.wrappers.carried import MAX_CARRIED
from urlcore.wrappers.formats import FORMATS

INNER = "https%3A%2F%2Fexample.org%2Fa%3Fb%3D%25FF"
SEEDS = [
    text.encode()
    for text in (
        f"https://www.google.com/url?sa=t&q={INNER}",
        "https://www.google.co.uk/amp/s/example.org/a%20b?c",
        f"https://eur01.safelinks.protection.outlook.com/?url={INNER}&data=1",
        "https://urldefense.proofpoint.com/v2/url?u=https-3A__example.org_a-3Fb&d=1",
        "https://urldefense.com/v3/__https://example.org/a*b**Ac__;I8Ok!!x$",
        "https://www.youtube.com/redirect?q=example.org/a+b",
        "https://l.facebook.com/l.php?u=https://duckduckgo.com/l/?uddg=javascript:alert(1)",
        "https://steamcommunity.com/linkfilter/?url=https://a:b@example.org",
        "https://example.com/r/aHR0cHM6Ly9leGFtcGxlLm9yZy8/1?a=eyJ1IjoiaHR0cDovL2EuYiJ9#//c.d",
        f"https://example.com/2020/http://example.net/?next={quote(INNER)}",
        *(wrapper.example for wrapper in FORMATS),
    )
]
WRAPPERS = [
    "https://www.google.com/url?q={}",
    "https://nam02.safelinks.protection.outlook.com/?url={}&data=1",
    "https://www.youtube.com/redirect?q={}",
    "https://secure-web.cisco.com/1A/{}",
    "https://a.r.eu-west-1.awstrack.me/L0/{}/1/b/c",
]


def check(data):
    try:
        url = urlcore.parse(data.decode(errors="replace"))
    except urlcore.InvalidUrl:
        return
    layers = urlcore.unwrap_all(url)
    assert len(layers) <= MAX_WRAPPERS
    codes = {finding.code for finding in urlcore.analyze(url.href).findings}
    for layer in layers:
        assert urlcore.parse(layer.href).href == layer.href
        assert "wrapped-link" in codes
        assert layer.scheme not in urlcore.DANGEROUS_SCHEMES or "dangerous-scheme" in codes
        assert not (layer.username or layer.password) or "credentials" in codes
    carried = urlcore.carried_addresses(url)
    assert len(set(carried)) == len(carried) <= MAX_CARRIED
    for inner in carried:
        assert inner.scheme in ("http", "https")
        assert inner.host != url.host
        assert urlcore.parse(inner.href).href == inner.href
    if url.scheme in ("http", "https"):
        encoded = urlsafe_b64encode(url.href.encode()).decode()
        whole = urlcore.parse(f"https://www.bing.com/ck/a?u=a1{encoded}&ntb=1")
        assert urlcore.unwrap(whole).href == url.href
        assert broken_wrapper(urlcore.parse(whole.href.removesuffix("&ntb=1")))
        for wrapper in WRAPPERS:
            wrapped = urlcore.parse(wrapper.format(quote(url.href, safe="")))
            assert urlcore.unwrap(wrapped).href == url.href
