"""The tokens and signatures of a provider's member end when that member stops signing in."""

import hashlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from allauth.socialaccount.models import SocialAccount
from django.db import connection
from django.db.models import F
from django.utils import timezone

from shortener.accounts.directory import lapse_mail
from shortener.accounts.directory.lapse_mail import announce_lapses
from shortener.accounts.jobs import JOBS
from shortener.api.yourls.signatures import issue_signature
from shortener.identity.models import User
from tests.support.members import PASSWORD, add_second_factor, bearer, current_code, new_member

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def anna(db, provider, configure, settings):
    """A member with a password and the provider, where she has just signed in."""
    configure(PLAINLINK_OIDC_TOKEN_DAYS="30")
    settings.PLAINLINK_SENDS_MAIL = True
    anna = new_member("anna", provider_sign_in_at=timezone.now())
    SocialAccount.objects.create(user=anna, provider="sso", uid="41")
    return anna


@pytest.fixture
def call(client, anna):
    headers = bearer(anna)
    return lambda: client.get("/api/v1/links", headers=headers)


def let_pass(days):
    """Move the stored times back, and run the job as the background process would."""
    fields = ("provider_sign_in_at", "tokens_lapse_at", "date_joined")
    User.objects.update(**{name: F(name) - timedelta(days=days) for name in fields})
    [job] = [job for job in JOBS if job.run is announce_lapses]
    job.run()


def lapse():
    let_pass(23)
    let_pass(7)


def test_token_lapses_a_week_after_one_mail_and_a_sign_in_renews_it(
    client, provider, call, mailoutbox
):
    for _round in range(2):
        mailoutbox.clear()
        let_pass(22)
        assert mailoutbox == []
        let_pass(1)
        let_pass(6)
        assert call().status_code == 200
        let_pass(1)
        assert (call().status_code, call().json()["code"]) == (401, "token-lapsed")
        assert "not signed in with Campus for more than 30 days" in call().json()["detail"]
        [mail] = mailoutbox
        assert mail.to == ["anna@example.org"]
        assert "- test\n" in mail.body
        assert "http://short.example/-/account/tokens\n" in mail.body
        provider.sign_in(client)
        assert call().status_code == 200


def test_every_way_into_the_yourls_api_lapses(client, anna, mailoutbox):
    secret, now = issue_signature(anna), str(int(time.time()))
    ways = [
        {"signature": secret},
        {"signature": hashlib.md5(f"{now}{secret}".encode()).hexdigest(), "timestamp": now},
        {"username": "anna", "password": PASSWORD},
    ]

    def answers():
        asked = {"action": "db-stats", "format": "json"}
        return [client.post("/yourls-api.php", asked | way) for way in ways]

    assert [answer.status_code for answer in answers()] == [200] * 3
    lapse()
    assert "- No name\n" in mailoutbox[0].body
    for answer in answers():
        assert (answer.status_code, answer.json()["code"]) == (403, "error:token-lapsed")
        assert "sign in with Campus" in answer.json()["message"]


def test_password_neither_renews_nor_makes_new_ones_nor_disconnects(client, anna, call):
    lapse()
    client.post("/-/account/login/", {"login": "anna", "password": PASSWORD})
    for page in ("/-/account/tokens", "/-/yourls"):
        assert "stopped working on" in client.get(page).text
        assert "cannot use tokens or signatures" in client.post(page, {"name": "new"}).text
    assert (anna.api_tokens.count(), anna.yourls_signatures.count()) == (1, 0)
    refused = client.post("/-/account/provider/", {"account": SocialAccount.objects.get().pk})
    assert "only an administrator can disconnect Campus" in refused.text
    assert call().status_code == 401


def test_sign_in_renews_only_after_the_second_factor(client, provider, anna, call):
    secret = add_second_factor(anna)
    lapse()
    code_page = provider.sign_in(client)["Location"]
    assert call().status_code == 401
    client.post(code_page, {"code": current_code(secret)})
    assert call().status_code == 200


def test_turning_it_on_gives_the_long_absent_a_week_each_time(configure, call, mailoutbox):
    for mails in (1, 2):
        configure(PLAINLINK_OIDC_TOKEN_DAYS="off")
        assert call().status_code == 200
        let_pass(400)
        configure(PLAINLINK_OIDC_TOKEN_DAYS="30")
        assert call().status_code == 200
        let_pass(0)
        let_pass(6)
        assert (call().status_code, len(mailoutbox)) == (200, mails)
        let_pass(1)
        assert call().status_code == 401


def test_more_days_revive_a_token_and_bring_a_new_mail(configure, call, mailoutbox):
    lapse()
    configure(PLAINLINK_OIDC_TOKEN_DAYS="60")
    assert call().status_code == 200
    lapse()
    assert (call().status_code, len(mailoutbox)) == (401, 2)


def test_short_period_is_announced_halfway(configure, call, mailoutbox):
    configure(PLAINLINK_OIDC_TOKEN_DAYS="2")
    let_pass(0.9)
    assert mailoutbox == []
    let_pass(0.1)
    let_pass(1)
    assert (call().status_code, len(mailoutbox)) == (401, 1)


def test_member_without_the_provider_is_left_alone(signed_in, member, mailoutbox):
    headers = bearer(member)
    lapse()
    assert signed_in.get("/api/v1/links", headers=headers).status_code == 200
    assert "stop" not in signed_in.get("/-/account/tokens").text
    # Anna has no token, so she gets no mail either.
    assert mailoutbox == []


def test_token_lapses_even_if_no_mail_can_be_sent(call, mailoutbox):
    User.objects.update(email="")
    lapse()
    assert (call().status_code, mailoutbox) == (401, [])


def test_administrator_disconnects_a_member_who_has_a_password(admin_client, anna, call):
    lapse()
    assert "Tokens work until" in admin_client.get(f"/admin/shortener/user/{anna.pk}/change/").text
    without = User.objects.create_user("bea")
    SocialAccount.objects.create(user=without, provider="sso", uid="42")
    action = {"action": "disconnect_provider", "_selected_action": [anna.pk, without.pk]}
    page = admin_client.post("/admin/shortener/user/", action, follow=True).text
    assert "Give “bea” a password first" in page
    assert (SocialAccount.objects.get().user, call().status_code) == (without, 200)


@pytest.mark.django_db(transaction=True)
def test_nodes_that_find_the_same_member_send_one_mail(call, mailoutbox, monkeypatch):
    User.objects.update(provider_sign_in_at=timezone.now() - timedelta(days=25))
    all_have_looked, find = threading.Barrier(3, timeout=30), lapse_mail._untold

    def find_together(due_by):
        found = find(due_by)
        assert len(found) == 1
        all_have_looked.wait()
        return found

    def node(_number):
        try:
            announce_lapses()
        finally:
            connection.close()

    monkeypatch.setattr(lapse_mail, "_untold", find_together)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(node, range(3)))
    assert len(mailoutbox) == 1
