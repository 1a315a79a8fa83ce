"""The addresses are model-labelled, and shaped like those of common frameworks and sites."""

from urllib.parse import quote

import pytest

from urlcore import looks_one_time, parse

SECRET = "Zk3q9XvB7mT2pL8wRn4c"
UUID = "3f2b8c1e-9a4d-4e7b-b6c5-0d1e2f3a4b5c"
ONE_TIME = f"""
example.org/reset?token=abc
example.org/reset-password?t={SECRET}
example.org/users/password/edit?reset_password_token={SECRET}
example.org/accounts/reset/MQ/c3k2ab-0f1e2d3c4b5a69788796a5b4c3d2e1f0/
example.org/user/reset/12/1700000000/{SECRET}/login
example.org/wp-login.php?action=rp&key={SECRET}&login=kim
example.org/Account/ResetPassword.aspx?userId=7&code=CfDJ8Kx%2B9
example.org/__/auth/action?mode=verifyEmail&oobCode={SECRET}
example.org/index.php?action=confirm&id={UUID}
example.org/email/verify/12/0f1e2d3c4b5a69788796a5b4c3d2e1f0?expires=1700000000
example.org/VERIFYEMAIL/{UUID}
example.org/verify?code=482913
example.org/verify-phone-number?token={SECRET}
example.org/magic/{SECRET}
example.org/magic-link?token={SECRET}
example.org/api/auth/callback/email?token={SECRET}&email=kim%40example.org
example.org/login?token=eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl
example.org/invitations/{SECRET}/accept
example.org/join?invite={SECRET}
example.org/u/{SECRET}/unsubscribe
example.org/unsubscribe?u=0f1e2d3c4b5a69788796a5b4c&id=1a2b3c4d5e
example.org/newsletter/best%C3%A4tigen/{UUID}
example.org/#/reset?token={SECRET}
example.org/#/invite/{SECRET}
example.org/#access_token={SECRET}&type=recovery
unsubscribe.example.org/{SECRET}
""".split()
ORDINARY = f"""
example.org/
example.org/reset
example.org/reset?token=
example.org/reset-password?lang=en&step=2
example.org/reset-password?utm_source=mail&fbclid={SECRET}
example.org/blog/how-to-reset-your-router
example.org/blog/how-to-reset-your-router-5f3a9c2b1d4e?sk={SECRET}
example.org/magic/my-first-post-5f3a9c2b1d4e
example.org/questions/12345678/reset
example.org/docs/reset#resetting-a-password-in-2024
example.org/kim/magic/commit/0f1e2d3c4b5a69788796a5b4c3d2e1f0
example.org/kim/app/blob/0f1e2d3c4b5a69788796a5b4c3d2e1f0/reset.py
example.org/Reset-Button-Kit/dp/B09BRD98T4?dib={SECRET}&keywords=reset
example.org/products/magic-mouse?code=SUMMER2030
example.org/search?q=reset&session={SECRET}
example.org/presets/{UUID}
example.org/document/d/{SECRET}/edit
example.org/feed.xml?token={SECRET}
example.org/login?client_id={UUID}&next=/home
example.org/invite/python
magic.example.org/news/today?id={UUID}
""".split()


@pytest.mark.parametrize("address", ONE_TIME)
def test_a_secret_beside_an_action_looks_one_time(address):
    assert looks_one_time(parse(f"https://{address}"))


@pytest.mark.parametrize("address", ORDINARY)
def test_an_ordinary_address_does_not(address):
    assert not looks_one_time(parse(f"https://{address}"))


@pytest.mark.parametrize(
    "outer",
    [
        "https://www.google.com/url?q=",
        "https://eur01.safelinks.protection.outlook.com/?url=",
        "https://mail.example.net/click?to=",
        "https://example.org/out?next=",
    ],
)
@pytest.mark.parametrize(("inner", "expected"), [(ONE_TIME[1], True), (ORDINARY[5], False)])
def test_an_address_inside_another_counts(outer, inner, expected):
    assert looks_one_time(parse(outer + quote(f"https://{inner}", safe=""))) == expected


def test_what_we_never_open_cannot_be_used_up():
    assert not looks_one_time(parse(f"mailto:kim@example.org?subject=unsubscribe&token={SECRET}"))


@pytest.mark.parametrize(
    ("address", "is_one_time"),
    [
        ("https://example.org/oauth2/auth?client_id=1&nonce=Ab3dEf6hIj9kLm2", False),
        ("https://example.org/login?next=/x&csrf_token=Ab3dEf6hIj9kLm2", False),
        ("https://example.org/login?client_id=1&token=Ab3dEf6hIj9kLm2", True),
        ("https://example.org/unsubscribe?nonce=Ab3dEf6hIj9kLm2", True),
    ],
)
def test_the_guards_of_a_sign_in_form_are_no_secrets(address, is_one_time):
    assert looks_one_time(parse(address)) is is_one_time
