import re

import pytest

from shortener.api.yourls import signatures
from shortener.api.yourls.signatures import plain_signer, register_signature, signatures_of

PAGE = "/-/yourls"
SECRET = "1002a612b4"


@pytest.fixture
def add(client, member):
    client.force_login(member)
    return lambda signature="", name="": client.post(
        PAGE, {"signature": signature, "name": name}, follow=True
    )


def revoke_all(user):
    signatures.revoke_signatures(signatures_of(user))


def test_visitor_is_sent_to_sign_in(client, db):
    assert client.post(PAGE, {"signature": SECRET}).status_code == 302


def test_new_signature_is_shown_once_and_leaves_the_others_working(add, client, member):
    add(f" {SECRET}\n")
    issued = re.search('id="signature">(.*?)<', add(name="<b>Blog").text)[1]
    assert plain_signer(issued) == plain_signer(SECRET) == member
    later = client.get(PAGE).text
    assert "&lt;b&gt;Blog" in later
    assert issued not in later
    assert SECRET not in later


@pytest.mark.parametrize("text", ["short", "signature=1002a612b4", "é" * 10, "a" * 65])
def test_malformed_signature_is_explained_and_kept_in_the_form(add, text):
    page = add(text).text
    assert "10 to 64 letters and digits" in page
    assert f'value="{text}"' in page


def test_member_revokes_their_own_signature_only(add, client, member, other):
    add(SECRET)
    theirs = signatures.issue_signature(other)
    for user in (member, other):
        client.post(f"{PAGE}/{signatures_of(user).get().pk}/revoke")
    assert (plain_signer(SECRET), plain_signer(theirs)) == (None, other)
    assert not member.yourls_signatures.get().sealed
    add(SECRET)
    assert plain_signer(SECRET) == member


def test_anothers_signature_looks_like_any_other(add, member, other):
    def pages_after_adding_twice(secret):
        pages = [add(secret).text, add(secret).text]
        revoke_all(member)
        return [re.sub(r'value="\w{64}"|/\d+/revoke', "", page) for page in pages]

    register_signature(other, SECRET)
    assert pages_after_adding_twice(SECRET) == pages_after_adding_twice("0123456789")


def test_anothers_signature_cannot_be_taken_even_after_it_is_revoked(add, member, other, caplog):
    register_signature(other, SECRET)
    add(SECRET)
    assert plain_signer(SECRET) == other
    assert "another account's" in caplog.text
    assert SECRET not in caplog.text
    revoke_all(other)
    revoke_all(member)
    add(SECRET)
    assert plain_signer(SECRET) is None


def test_number_of_signatures_is_limited(add, member):
    for _ in range(signatures.MAX_SIGNATURES):
        signatures.issue_signature(member)
    assert "Revoke one first" in add(SECRET).text
    assert plain_signer(SECRET) is None


def test_signatures_cannot_be_claimed_in_bulk(add, member, limits_on):
    statuses = []
    for number in range(21):
        statuses.append(add(f"{number:010}").status_code)
        revoke_all(member)
    assert statuses == [200] * 20 + [429]
