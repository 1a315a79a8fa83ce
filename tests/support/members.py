"""Helpers for tests that act as members."""

import time

from allauth.mfa.totp.internal import auth as totp

from shortener.accounts.tokens import issue_token
from shortener.identity.models import User

PASSWORD = "a long phrase 7"


def new_member(name, **fields):
    return User.objects.create_user(name, f"{name}@example.org", PASSWORD, **fields)


def bearer(user):
    return {"Authorization": f"Bearer {issue_token(user, 'test')}"}


def add_second_factor(user):
    secret = totp.generate_totp_secret()
    totp.TOTP.activate(user, secret)
    return secret


def current_code(secret):
    return totp.format_hotp_value(totp.hotp_value(secret, int(time.time()) // 30))


def edit_in_admin(client, user, **changes):
    """Open the account's page in the admin, change these fields and save."""
    page = f"/admin/shortener/user/{user.pk}/change/"
    shown = client.get(page).context
    form = shown["adminform"].form
    sent = {field.name: field.value() for field in form if field.name != "password"}
    for inline in shown["inline_admin_formsets"]:
        for part in (inline.formset.management_form, *inline.formset):
            sent |= {field.html_name: field.value() for field in part}
    filled = {name: value for name, value in (sent | changes).items() if value is not None}
    return client.post(page, filled)
