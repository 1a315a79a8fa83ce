import pytest
from django.core.management import CommandError, call_command

from shortener.api.yourls.signatures import plain_signer
from shortener.identity.models import ApiToken, User
from tests.support.members import bearer, new_member

pytestmark = pytest.mark.django_db


def status_with(client, token):
    return client.get("/api/v1/links", headers={"Authorization": f"Bearer {token}"}).status_code


def test_token_is_shown_once_stored_hashed_and_revocable(signed_in):
    made = signed_in.post("/-/account/tokens", {"name": "Newsletter"}, follow=True)
    token = made.context["new_token"]
    assert status_with(signed_in, token) == 200
    page = signed_in.get("/-/account/tokens").text
    assert "Newsletter" in page
    assert token[-20:] not in page + str(ApiToken.objects.values())
    assert ApiToken.objects.get().last_used_on
    signed_in.post("/-/account/tokens", {"revoke": ApiToken.objects.get().pk})
    assert status_with(signed_in, token) == 401


def test_token_needs_a_name(signed_in):
    assert "Give the token a name" in signed_in.post("/-/account/tokens", {"name": " "}).text


def test_no_one_revokes_anothers_token(signed_in):
    bearer(new_member("other"))
    signed_in.post("/-/account/tokens", {"revoke": ApiToken.objects.get().pk})
    assert ApiToken.objects.exists()


def test_command_prints_the_token_alone(client, member, capsys):
    call_command("token", "member")
    call_command("token", "member", "--yourls")
    token, signature = capsys.readouterr().out.splitlines()
    assert (status_with(client, token), plain_signer(signature)) == (200, member)
    User.objects.update(is_active=False)
    assert status_with(client, token) == 401


def test_command_names_an_unknown_account():
    with pytest.raises(CommandError, match="no account named 'nobody'"):
        call_command("token", "nobody")
