import json

import pytest
from django.core.management import call_command

pytestmark = pytest.mark.usefixtures("loopback")


def expand(client, url, **more):
    response = client.post("/api/v1/expand", {"url": url, **more}, content_type="application/json")
    assert response.status_code == 200
    return response.json()


def way(answer):
    return [(hop["url"], hop["status"], hop["via"]) for hop in answer["hops"]]


def test_chain_is_followed_only_on_request(client, web):
    end = web.page("/end", "<title>End</title>")
    start = web.redirect("/start", "/end", 301)
    assert expand(client, start)["outcome"] == "not-followed"
    assert web.targets == []
    answer = expand(client, start, follow=True)
    assert way(answer) == [(start, 301, "start"), (end, 200, "redirect")]
    assert (answer["outcome"], answer["final_url"], answer["title"]) == ("arrived", end, "End")


def test_danger_on_a_later_hop_is_a_finding(client, web):
    answer = expand(client, web.redirect("/", "javascript:alert(1)"), follow=True)
    assert (answer["outcome"], answer["findings"][0]["code"]) == ("refused", "dangerous-scheme")


def test_unreadable_input_is_explained_too(client):
    answer = expand(client, "https://exa mple.org:x/", follow=True)
    assert answer["url"] is None
    assert answer["findings"]


def test_our_own_link_is_read_from_the_database_and_counts_no_click(client, web, make_link):
    link = make_link(web.page("/end", ""), max_visits=1)
    start = web.redirect("/start", link.short_url)
    assert way(expand(client, start, follow=True)) == [
        (start, 302, "start"),
        (link.short_url, 302, "redirect"),
        (link.url, 200, "redirect"),
    ]
    assert client.get(link.short_url).status_code == 302


def test_loop_through_our_own_link_is_found(client, web, make_link):
    link = make_link(web.redirect("/back", "http://short.example/x"), slug="x")
    assert expand(client, link.short_url, follow=True)["outcome"] == "loop"
    assert web.targets == ["/back"]


def test_following_reveals_no_blocked_link_and_spends_no_opted_out_one(client, web, make_link):
    blocked, once = make_link(web.url("/hidden")), make_link(web.url("/once"), may_trace=False)
    call_command("block", blocked.slug)
    assert expand(client, blocked.short_url, follow=True)["final_url"] == blocked.short_url
    assert expand(client, once.short_url, follow=True)["final_url"] == once.url
    assert web.targets == []


def test_command_prints_what_the_api_answers(client, web, capsys):
    web.page("/end", "<title>\x1b[31mRed</title>")
    base = web.redirect("/start", "/end")
    call_command("expand", "start", "--base", base, "--follow", "--json")
    assert json.loads(capsys.readouterr().out) == expand(client, "start", base=base, follow=True)
    call_command("expand", base, "--follow")
    text = capsys.readouterr().out
    assert f"2. Redirect: {web.url('/end')} (200)" in text
    assert "\x1b" not in text


def test_our_own_link_is_judged_inside_a_wrapper_too(client, make_link):
    link = make_link("https://pаypal.com/")
    wrapped = f"https://eur01.safelinks.protection.outlook.com/?url={link.short_url}"
    answer = expand(client, wrapped)
    assert [each["code"] for each in answer["findings"][:2]] == ["warned-link", "lookalike-host"]
    assert answer["final_url"] == link.url
    call_command("block", link.slug)
    answer = expand(client, wrapped)
    assert "is blocked" in answer["block_notice"]
    assert link.url not in json.dumps(answer)
