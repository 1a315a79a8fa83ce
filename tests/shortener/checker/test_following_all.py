import re
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from shortener.checker import following_all
from shortener.checker.messages import carrying
from shortener.screening import ratelimits

RESET = "/reset?token=9f8e7d6c"
ELSEWHERE = [
    {"Origin": "https://example.net"},
    {"Origin": "null", "Sec-Fetch-Site": "none"},
    {"Sec-Fetch-Site": "cross-site"},
]


def check(client, *links):
    return client.post("/expand", {"url": f"Please open {' and '.join(links)} now"})


def follow_all(client, page, **options):
    field = unescape(re.search(r'name="checked" value="([^"]*)"', page.text)[1])
    return client.post("/expand", {"checked": field, "follow-all": "1"}, **options)


def test_one_button_follows_every_link_and_keeps_what_was_found(client, loopback, web):
    plain, tricky = (
        web.page("/plain", "<title>Plain</title>"),
        web.redirect("/a", web.page("/b", "")),
    )
    html = f'<a href="{plain}">x</a><a href="{tricky}">paypal.com</a><script>go()</script>'
    mail = f"From: Ann <ann@example.org>\nSubject: Hi\nContent-Type: text/html\n\n{html}"
    first = client.post("/expand", {"file": SimpleUploadedFile("a.eml", mail.encode())})
    assert web.targets == []
    page = follow_all(client, first)
    assert sorted(web.targets) == ["/a", "/b", "/plain"]
    before, after = first.context["checked"], page.context["checked"]
    assert vars(after) | {"links": []} == vars(before) | {"links": []}
    assert [link.assessment.end.path for link in after.links] == ["/b", "/plain"]
    for expected in ("Danger (link-text-mismatch)", "script-not-run", "“Plain”", "followed: 2."):
        assert expected in page.context["summary"]
    assert "opened none" not in page.text
    assert 'name="follow-all"' not in page.text
    assert not page.cookies


def test_one_time_addresses_are_named_and_never_requested(client, loopback, web):
    page = follow_all(client, check(client, web.url(RESET), web.redirect("/a", web.url(RESET))))
    assert web.targets == ["/a"]
    assert [url.href for url in page.context["left_out"]] == [web.url(RESET)] * 2
    assert page.context["summary"].count("Note (one-time-link)") == 2


def test_link_that_turns_out_worse_moves_to_the_top(client, loopback, web):
    links = web.page("/fine", ""), web.redirect("/a", "javascript:go()")
    worst = follow_all(client, check(client, *links)).context["checked"].links[0]
    assert worst.written == links[1]


def test_each_link_counts_for_the_rate_limit(client, loopback, web, settings, monkeypatch):
    settings.PLAINLINK_RATE_LIMIT = True
    monkeypatch.setattr(ratelimits, "FOLLOW", ratelimits.Limit("follow", 2, seconds=10**8))
    page = follow_all(client, check(client, *(web.page(f"/{each}", "") for each in "abcde")))
    assert (page.status_code, len(web.targets)) == (429, 2)
    assert "too many requests" in page.text
    assert "Links followed: 2. Still to follow: 3." in page.context["summary"]


def test_second_press_follows_only_what_there_was_no_time_for(client, loopback, web, monkeypatch):
    monkeypatch.setattr(following_all, "STARTING_SECONDS", 0)
    paths = [f"/{each}" for each in "abcdef"]
    page = follow_all(client, check(client, web.url(RESET), *(web.page(p, "") for p in paths)))
    assert "Links followed: 4. Still to follow: 2." in page.text
    page = follow_all(client, page)
    assert sorted(web.targets) == paths
    assert "Links followed: 6. Still to follow: 0." in page.text
    assert page.context["summary"].count("one-time-link") == 1


def test_altered_or_old_page_follows_nothing(client, loopback, web, monkeypatch):
    page = check(client, web.page("/a", ""))
    altered = client.post("/expand", {"checked": f"x{page.context['carried']}", "follow-all": "1"})
    monkeypatch.setattr(carrying, "MAX_AGE", -1)
    for response in (altered, follow_all(client, page)):
        assert "Check the message again" in response.text
    assert web.targets == []


@pytest.mark.parametrize("headers", ELSEWHERE)
def test_no_other_sites_page_can_start_a_trace(client, loopback, web, headers):
    link = web.page("/a", "")
    assert follow_all(client, check(client, link), headers=headers).status_code == 403
    for fields in ({"url": link, "follow": "1"}, {"text": link, "follow": "1"}):
        page = client.post("/expand", fields, headers=headers)
        assert (page.status_code, page.context["assessment"].start.href) == (403, link)
    assert web.targets == []


def test_without_the_fetcher_there_is_no_button(client, db):
    page = check(client, "https://example.org/").text
    assert "follow-all" not in page
    assert "Redirects were not followed." in page
