from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from shortener.identity.actors import OPERATOR
from shortener.links.models import Controls
from shortener.moderation import decisions, mail, queue
from shortener.moderation.models import Report
from tests.shortener.moderation.steps import only, report, status


def send(client, **body):
    return client.post("/api/v1/reports", {"reason": "spam"} | body, "application/json")


def test_form_needs_no_account_and_sets_no_cookie(make_link, client):
    link = make_link(slug="Grüße")
    assert not client.get("/-/report/Grüße").cookies
    answer = client.post("/-/report/Grüße", {"reason": "malware", "details": "a\r\nb"}, follow=True)
    assert "Thank you" in answer.text
    assert [*link.reports.values_list("reason", "details")] == [("malware", "a\nb")]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"details": "kept"}, "Choose what is wrong"),
        ({"reason": "spam", "details": "kept" * 2000}, "the limit is 5000"),
        ({"reason": "spam", "details": "kept\0"}, "U+0000"),
    ],
)
def test_form_names_the_fault_and_keeps_the_text(make_link, client, fields, message):
    page = client.post(f"/-/report/{make_link().slug}", fields).text
    assert message in page
    assert "kept" in page
    assert not Report.objects.exists()


def test_api_takes_slugs_and_short_links_and_names_the_unknown(make_link, client):
    one, two = make_link(slug="one"), make_link(slug="two")
    unknown = ["absent", "https://elsewhere.example/one", "\0", "x" * 1000]
    answer = send(client, links=["ONE", one.short_url, two.preview_url, *unknown])
    assert (answer.status_code, answer.json()) == (202, {"accepted": 2, "unknown": unknown})
    assert set(queue.waiting()) == {one, two}


def test_api_takes_500_links_in_a_few_queries(make_link, client, django_assert_max_num_queries):
    names = [make_link().slug, *map(str, range(499))]
    with django_assert_max_num_queries(10):
        assert send(client, links=names).status_code == 202
    for fault in ({"links": [*names, "x"]}, {"links": []}, {"links": ["a"], "reason": "appeal"}):
        assert send(client, **fault).status_code == 422


def test_reports_never_block_and_return_an_approved_link_to_the_queue(make_link):
    link = make_link("https://pаypal.com/")
    decisions.approve(only(link), by=OPERATOR)
    assert not queue.waiting()
    for _ in range(20):
        report(link)
    assert (status(link), [*queue.waiting()]) == ("active", [link])


def test_blocked_link_offers_an_appeal_that_reaches_the_queue(make_link, client, decide, moderator):
    link = make_link(slug="mine")
    assert client.get("/-/appeal/mine").status_code == 302
    decisions.block(only(link), by=OPERATOR)
    assert "/-/appeal/mine" in client.get("/mine").text
    assert "Say why" in client.post("/-/appeal/mine", {"details": " "}).text
    client.post("/-/appeal/mine", {"details": "It is our library."})
    assert "It is our library." in moderator.get("/admin/").text
    decide(f"reject-appeal {link.pk}")
    assert (status(link), [*queue.waiting()]) == ("blocked", [])


def test_security_txt_needs_a_contact(client, settings):
    assert client.get("/.well-known/security.txt").status_code == 404
    settings.PLAINLINK_CONTACT = "mailto:abuse@example.org"
    contact, expires, _comment = client.get("/.well-known/security.txt").text.splitlines()
    assert contact == "Contact: mailto:abuse@example.org"
    assert 0 < (datetime.fromisoformat(expires.split()[1]) - datetime.now(UTC)).days < 365


def test_moderators_get_one_mail_for_many_reports(
    make_link, moderator, member, settings, mailoutbox, monkeypatch
):
    settings.PLAINLINK_SENDS_MAIL = True
    monkeypatch.setattr(mail, "SETTLING", timedelta(0))
    link = make_link(slug="odd")
    mail.mail_moderators()
    report(link)
    report(link)
    mail.mail_moderators()
    report(link, "spam")
    mail.mail_moderators()
    assert [message.to for message in mailoutbox] == [["staff@example.org"]]
    assert "odd: 2 × phishing" in mailoutbox[0].body
    assert "example.org/page" not in mailoutbox[0].body
    Controls.objects.update(mailed_until=timezone.now() - mail.PAUSE)
    mail.mail_moderators()
    assert "odd: 1 × spam" in mailoutbox[1].body
