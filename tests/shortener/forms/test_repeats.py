import base64
import copy
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from django.test import Client
from django.utils import timezone

from shortener.accounts.models import CacheEntry
from shortener.core.submissions import once, repeats
from shortener.core.submissions.store import Slot
from shortener.identity.actors import OPERATOR
from shortener.links.models import AuditEntry, Link
from shortener.links.writing import writing_links
from shortener.moderation import decisions
from shortener.moderation.models import Report
from shortener.screening.models import Rule
from tests.shortener.forms.pages import form_on, kept
from tests.shortener.moderation.steps import add_rule, only, status
from tests.support.members import PASSWORD, new_member

MENU = {"url": "example.org/menu", "slug": "menu"}


def test_double_tap_gives_one_link_and_its_manage_link(person):
    form = form_on(person.get("/")) | MENU
    first = person.post("/", form)
    secret = person.cookies.pop("plainlink_manage").value
    second = person.post("/", form, follow=True)
    assert second.redirect_chain == [(first["Location"], 302)]
    assert second.context["manage_url"].endswith(secret)
    assert Link.objects.count() == 1
    (row,) = kept()
    assert secret not in row
    assert secret.encode() not in base64.urlsafe_b64decode(row)


def test_another_browser_with_the_same_fields_gets_no_replay(person, client):
    form = form_on(person.get("/")) | MENU
    person.post("/", form)
    client.get("/")
    assert "is taken" in client.post("/", form).text


def test_fresh_page_other_content_and_a_late_repeat_each_make_a_link(person):
    for _twice in range(2):
        form = form_on(person.get("/")) | {"url": "example.org"}
        person.post("/", form)
    person.post("/", form | {"title": "Another"})
    CacheEntry.objects.update(expires=timezone.now())
    person.post("/", form)
    assert Link.objects.count() == 4


def test_refused_form_may_be_sent_again(person):
    add_rule("example.org")
    form = form_on(person.get("/")) | MENU
    assert person.post("/", form).status_code == 200
    Rule.objects.all().delete()
    assert person.post("/", form).status_code == 302


@pytest.mark.parametrize("kind", ["report", "appeal"])
def test_report_counts_once_for_each_person_and_sets_no_cookie(person, make_link, kind):
    decisions.block(only(make_link(slug="bad")), by=OPERATOR, reason="")
    for count in (1, 2):
        form = form_on(person.get(f"/-/{kind}/bad"), "page_key")
        for _twice in range(2):
            answer = person.post(f"/-/{kind}/bad", form | {"reason": "spam", "details": "Why"})
            assert answer.status_code == 302
        assert Report.objects.count() == count
    assert not person.cookies


@pytest.mark.parametrize("path", ["/-/account/tokens", "/-/yourls"])
def test_reload_shows_the_same_secret(person, member, path):
    person.force_login(member)
    form = form_on(person.get(path), "name") | {"name": "newsletter"}
    first, second = person.post(path, form), person.post(path, form)
    assert first.text == second.text
    assert first.text.count("newsletter<") == 1


@pytest.mark.parametrize("storage", ["fallback.FallbackStorage", "session.SessionStorage"])
def test_block_and_undo_happen_once(administrator, make_link, settings, storage, monkeypatch):
    settings.MESSAGE_STORAGE = f"django.contrib.messages.storage.{storage}"
    link = make_link()

    def decide(verb):
        page = administrator.get(f"/admin/shortener/link/{link.pk}/change/")
        form = form_on(page, "seen_at") | {"do": f"{verb} {link.pk}"}
        administrator.post("/admin/decide/", form)
        return form, administrator.post("/admin/decide/", form, follow=True)

    form, page = decide("block")
    assert len(page.context["messages"]) == 1
    undo = f"/admin/undo/{AuditEntry.objects.get(action='block').pk}/"
    for _twice in range(2):
        assert "Undid" in administrator.post(undo, form_on(page), follow=True).text
    assert status(link) == "active"

    monkeypatch.setattr(repeats, "DOUBLE_TAP_SECONDS", -1)
    assert "nothing was done again" in administrator.post("/admin/decide/", form, follow=True).text
    for verb, after in [("block", "blocked"), ("unblock", "active"), ("block", "blocked")]:
        decide(verb)
        assert status(link) == after


def test_sign_in_is_never_kept(person):
    new_member("ada")
    form = form_on(person.get("/-/account/login/")) | {"login": "ada", "password": PASSWORD}
    assert person.post("/-/account/login/", form)["Location"] == "/-/links"
    assert not CacheEntry.objects.exclude(cache_key__contains="allauth")


def test_abandoned_password_change_keeps_the_member_signed_in(person):
    person.force_login(new_member("ada"))
    path, new = "/-/account/password/change/", "another long phrase 8"
    form = form_on(person.get(path), "oldpassword")
    form |= {"oldpassword": PASSWORD, "password1": new, "password2": new}
    before = copy.deepcopy(person.cookies)
    first = person.post(path, form)
    person.cookies = before
    assert person.post(path, form)["Location"] == first["Location"]
    assert person.get("/-/links").status_code == 200


def test_wait_for_the_first_request_is_bounded(db, monkeypatch):
    monkeypatch.setattr(once, "WAIT_SECONDS", -1)
    assert Slot("127.0.0.1", "key").take(once.RUNNING, 60)
    answer = Client().post("/api/v1/links", MENU, "application/json", HTTP_IDEMPOTENCY_KEY="key")
    assert (answer.status_code, answer.json()["code"]) == (409, "in-progress")


def test_repeats_on_two_nodes_get_the_answer_that_the_browser_abandoned(live):
    nodes = [live(), live()]
    page = nodes[0].request("/")
    body = urlencode(form_on(page) | MENU, doseq=True)
    headers = {
        "Cookie": page.headers["Set-Cookie"].partition(";")[0],
        "Content-Type": "application/x-www-form-urlencoded",
        "Content-Length": len(body),
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    with ThreadPoolExecutor() as pool:
        # The lock holds the first request up until it is abandoned and its repeats have come.
        with writing_links(OPERATOR, "hold", alone=True):
            with socket.create_connection(("127.0.0.1", nodes[0].port)) as first:
                first.sendall(f"POST / HTTP/1.1\r\nHost: x\r\n{head}\r\n{body}".encode())
                time.sleep(0.5)
            sent = [pool.submit(node.request, "/", body=body, headers=headers) for node in nodes]
            time.sleep(0.2)
        answers = [each.result() for each in sent]
    assert [answer.status for answer in answers] == [302, 302]
    assert len({answer.headers["Set-Cookie"] for answer in answers}) == 1
    assert Link.objects.count() == 1
