import json
from pathlib import Path

import pytest
from crawleruseragents import CRAWLER_USER_AGENTS_DATA

from shortener.redirects import agents
from shortener.redirects.visitors import AUTOMATED, DIRECT, source_of
from tests.support.server import BROWSER

ANDROID = (
    "Mozilla/5.0 (Linux; Android 14; {}) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/140.0.0.0 Mobile Safari/537.36"
)
IPHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 "
    "(KHTML, like Gecko) Mobile/15E148"
)


@pytest.mark.parametrize(
    "agent",
    [
        "",
        "http.rb/5.1.1 (Mastodon/4.2.10; +https://social.example/)",
        "Mastodon/4.3.0 (http.rb/5.2.0; +https://social.example/) Bot",
        "Pleroma 2.6.0; https://social.example <admin@social.example>",
        "Akkoma 3.13.2",
        "Misskey/2025.4.0 (https://social.example)",
        "gotosocial/0.19.0",
        "WhatsApp/2.23.20.0",
        "TelegramBot (like TwitterBot)",
        "Mozilla/5.0 (compatible; Discordbot/2.0; +https://discordapp.com)",
        "Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5",
        "Synapse (bot; +https://github.com/matrix-org/synapse)",
        "Mozilla/5.0 (compatible; NeverSeenBeforeBot/1.0)",
        "curl/8.5.0",
        "Viber/20.0",
        "WebexTeams",
        "Microsoft Office/16.0 (Windows NT 10.0; Microsoft Outlook 16.0; Pro)",
        "Mozilla/4.0 (compatible; ms-office; MSOffice 16)",
        "Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 10.0; ms-office; MSOffice 16)",
        "SomeChat/1 CFNetwork/1490 Darwin/23.2.0",
        ANDROID.format("Nexus 5X") + " (compatible; Googlebot/2.1)",
    ],
)
def test_servers_previews_and_tools_are_automated(agent):
    assert agents.is_automated(agent.encode())


@pytest.mark.parametrize(
    "agent",
    [
        BROWSER,
        ANDROID.format("K"),
        ANDROID.format("Cubot X30"),
        ANDROID.format("ViewSonic IFP6550"),
        ANDROID.format("Pixel 9; wv") + " MetaIAB Facebook",
        IPHONE + " Instagram 380.0.0.25.76",
        IPHONE + " [FBAN/FBIOS;FBAV/500.0]",
        ANDROID.format("Spider 8") + " Instagram 380.0 Android (34/14; Spider 8; en_GB)",
        ANDROID.format("XBot Junior Build/O11019; wv"),
        ANDROID.format("Fever") + " SogouMobileBrowser/5.28",
        *(f"{IPHONE} {app}/9.1" for app in ["WhatsApp", "Tumblr", "Notion", "Mastodon", "GoPay"]),
        "Opera/9.80 (Android; Opera Mini/36.2; U; en) Presto/2.12 Version/12.16",
        "Lynx/2.9.0 libwww-FM/2.14",
    ],
)
def test_browsers_are_people_also_inside_apps(agent):
    assert not agents.is_automated(agent.encode())


def test_model_labelled_agents_are_told_apart():
    cases = json.loads((Path(__file__).parents[2] / "cases/agents.json").read_text())
    results = {case["agent"]: agents.is_automated(case["agent"].encode()) for case in cases}
    assert results == {case["agent"]: case["automated"] for case in cases}


def test_every_example_in_the_crawler_list_is_recognised():
    crawlers = [one for one in CRAWLER_USER_AGENTS_DATA if one["pattern"] not in agents.PEOPLE]
    examples = [example for crawler in crawlers for example in crawler["instances"]]
    assert len(examples) > 1000
    assert [example for example in examples if not agents.is_automated(example.encode())] == []


def test_flood_of_agents_is_not_remembered_without_bound(monkeypatch):
    monkeypatch.setattr(agents, "MAX_REMEMBERED", 10)
    for number in range(100):
        agents.is_automated(b"agent %d" % number)
    assert len(agents._results) <= 10


@pytest.mark.parametrize(
    ("referrer", "source"),
    [
        (b"https://user:secret@News.Example.co.uk:8443/a?b#c", "example.co.uk"),
        (b"HTTP://www.example.org.", "example.org"),
        ("https://müller.de/".encode(), "xn--mller-kva.de"),
        (b"https://93.184.216.34/", DIRECT),
        (b"https://[2001:db8::1]/", DIRECT),
        (b"http://annas-laptop.local/", DIRECT),
        (b"android-app://com.example.mail/", DIRECT),
        (b"https://=1+1.example/", DIRECT),
        (b"https://\xff\x00/", DIRECT),
        (b"https://" + b"a" * 400 + b".example.org/", DIRECT),
        (b"", DIRECT),
    ],
)
def test_only_the_registrable_domain_of_a_referrer_is_used(referrer, source):
    assert source_of("GET", {b"user-agent": BROWSER.encode(), b"referer": referrer}) == source


def test_automated_visitor_has_no_referring_site():
    assert source_of("GET", {b"referer": b"https://example.org/"}) == AUTOMATED
