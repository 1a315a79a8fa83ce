import hashlib
import time

import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.core.management import call_command

from shortener.api.yourls.auth import SIGNATURE_GUESSES
from shortener.api.yourls.models import YourlsSignature
from shortener.api.yourls.signatures import issue_signature, register_signature
from shortener.identity.actors import Actor
from shortener.links.models import Link
from shortener.screening import ratelimits

SECRET = "1002a612b4"
PASSWORD = {"username": "member", "password": "a long phrase 7"}


@pytest.fixture(autouse=True)
def credentials(member, other):
    member.set_password(PASSWORD["password"])
    member.save()
    issue_signature(other)
    register_signature(member, SECRET)


def timed(algorithm="md5", age=0, order="{timestamp}{secret}", secret=SECRET):
    timestamp = int(time.time()) - age
    text = order.format(timestamp=timestamp, secret=secret)
    return {"timestamp": timestamp, "signature": hashlib.new(algorithm, text.encode()).hexdigest()}


@pytest.fixture
def signer(call):
    """The name of the account that these credentials stand for, or None if they are refused."""

    def name(**credentials):
        answer = call("shorturl", url=f"example.org/{Link.objects.count()}", **credentials)
        if answer.status_code == 403:
            return None
        return Link.objects.get(slug=answer.json()["url"]["keyword"]).owner.username

    return name


def test_plain_signature_and_password_sign_in(signer):
    assert signer(signature=SECRET) == signer(**PASSWORD) == "member"


@pytest.mark.parametrize("order", ["{timestamp}{secret}", "{secret}{timestamp}"])
@pytest.mark.parametrize(
    ("algorithm", "named"),
    [("md5", ""), ("sha256", ""), ("sha1", "sha1"), ("sha512", "SHA512"), ("sha3_256", "sha3-256")],
)
def test_timed_signature_signs_in(signer, algorithm, named, order):
    assert signer(**timed(algorithm, order=order), hash=named) == "member"


@pytest.mark.parametrize("sign", [1, -1])
def test_timed_signature_lasts_twelve_hours_either_way(signer, limits_on, sign):
    assert signer(**timed(age=sign * 43_199)) == "member"
    assert signer(**timed(age=sign * 43_200)) is None


@pytest.mark.parametrize(
    "change",
    [{"hash": name} for name in ("crc32", "sha256", "shake_128", "\0")]
    + [{"timestamp": text} for text in ("", "nan", "²", "9" * 5000)]
    + [{"signature": text} for text in ("", "é" * 32, "\0", SECRET)],
)
def test_damaged_timed_signature_is_refused(signer, change):
    assert signer(**timed() | change) is None


def test_first_rule_that_fits_decides(signer):
    assert signer(signature="0123456789", **PASSWORD) is None
    assert signer(signature=SECRET, timestamp="") is None
    assert signer(signature=SECRET, username="member", password="wrong") == "member"
    assert signer(signature="", **PASSWORD) == "member"


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"signature": "0123456789"}, "Please log in"),
        ({"signature": ""}, "Please log in"),
        ({"username": "member"}, "Invalid username or password"),
        ({"username": "a\0", "password": "\0"}, "Invalid username or password"),
    ],
)
def test_wrong_credentials_are_refused_before_the_action_is_read(call, sent, message):
    answer = call("unknown", **sent)
    assert answer.status_code == 403
    assert answer.json() == {"message": message, "errorCode": "403", "callback": ""}


def test_cookie_does_not_sign_in_and_members_only_means_all_actions(call, client, member, settings):
    client.force_login(member)
    assert call("db-stats").status_code == 403
    settings.PLAINLINK_CREATE = "members"
    assert call("version").status_code == 403


def test_password_cannot_bypass_a_second_factor_nor_be_confirmed(call, signer, member):
    TOTP.activate(member, generate_totp_secret())
    right, wrong = call(**PASSWORD), call(username="member", password="wrong")
    assert (right.status_code, right.content) == (403, wrong.content)
    assert signer(signature=SECRET) == "member"


def test_deactivated_account_cannot_sign_in(signer, member):
    member.is_active = False
    member.save()
    assert {signer(signature=SECRET), signer(**timed()), signer(**PASSWORD)} == {None}


def test_database_alone_neither_shows_nor_accepts_a_signature(signer, settings, member):
    dump = repr(list(YourlsSignature.objects.values()))
    assert SECRET not in dump
    assert hashlib.sha256(SECRET.encode()).hexdigest() not in dump
    assert signer(signature=member.yourls_signatures.get().fingerprint) is None
    settings.SECRET_KEY = "another key"
    assert {signer(signature=SECRET), signer(**timed())} == {None}
    register_signature(member, SECRET)
    assert signer(**timed()) == "member"


@pytest.mark.parametrize("kind", ["plain", "timed", "password"])
def test_only_failures_count_and_then_a_right_guess_is_refused_too(call, limits_on, kind):
    limit, right, wrong = {
        "plain": (SIGNATURE_GUESSES, {"signature": SECRET}, {"signature": "0123456789"}),
        "timed": (SIGNATURE_GUESSES, timed(), timed(secret="0123456789")),
        "password": (ratelimits.SIGN_IN, PASSWORD, PASSWORD | {"password": "wrong"}),
    }[kind]
    for _ in range(limit.count - 1):
        ratelimits.spend(limit, Actor(None, "127.0.0.1"))
    answers = [call("version", **sent) for sent in (right, right, wrong, wrong, right)]
    assert [answer.status_code for answer in answers] == [200, 200, 403, 429, 429]
    assert int(answers[-1]["Retry-After"]) > 0


def test_account_is_locked_against_guesses_from_many_addresses_by_get_too(client, settings):
    settings.ACCOUNT_RATE_LIMITS = {"login_failed": "3/5m/key"}

    def status(number, password):
        sent = PASSWORD | {"password": password, "action": "version"}
        return client.get("/yourls-api.php", sent, REMOTE_ADDR=f"192.0.2.{number}").status_code

    passwords = [PASSWORD["password"]] * 4 + ["wrong"] * 3 + [PASSWORD["password"]]
    assert [status(*each) for each in enumerate(passwords)] == [200] * 4 + [403] * 3 + [429]


def test_signature_from_the_token_command_signs_in(signer, capsys):
    call_command("token", "member", "--yourls")
    secret = capsys.readouterr().out.strip()
    assert signer(signature=secret) == signer(**timed(secret=secret)) == "member"
