"""A link's password, of which we store only a slow hash."""

import unicodedata
from contextlib import suppress

from django.contrib.auth.hashers import check_password, make_password
from django.utils.translation import gettext as _

from shortener.core.refusals import Refusal, invalid_field
from shortener.core.text import clean_line
from shortener.identity.actors import Actor
from shortener.links.chains import hold_carriers
from shortener.links.models import Link, ReviewReason
from shortener.screening import ratelimits

MAX_PASSWORD_LENGTH = 200


def clean_password(text: str) -> str:
    """Keyboards differ in how they write ü, and phones add a blank. Neither may lock anyone out."""
    password = unicodedata.normalize("NFC", clean_line(text, "password", MAX_PASSWORD_LENGTH))
    if text and not password:
        raise invalid_field("password", _("A password cannot consist of blanks alone."))
    return password


def hash_of(password: str) -> str:
    """Call outside a transaction: hashing is slow, and gives the database connection back."""
    return make_password(password) if password else ""


def set_password_hash(link: Link, password_hash: str) -> None:
    """A link that was imported without its password stops waiting once it has a new one."""
    link.password_hash = password_hash
    if password_hash and link.review_reason == ReviewReason.PASSWORD:
        link.review_reason = "" if link.url or link.reserved else ReviewReason.REPAIR
        hold_carriers([link])


def require_password(link: Link, text: str, by: Actor) -> None:
    """Raise a `Refusal` unless `text` is the link's password and the visitor may still guess."""
    guess = ""
    with suppress(Refusal):
        guess = clean_password(text)
    if guess:
        ratelimits.spend(ratelimits.UNLOCK, by)
        # Count the guess before it is checked, or many at once would all pass the limits.
        counts = [
            ratelimits.spend(ratelimits.WRONG_PASSWORDS, by),
            ratelimits.spend(ratelimits.WRONG_PASSWORDS_FOR_LINK, by, shared_as=f"link {link.pk}"),
        ]
        is_wrong = False
        try:
            is_wrong = not check_password(guess, link.password_hash)
        finally:
            if not is_wrong:
                ratelimits.give_back(counts)
        if not is_wrong:
            return
    message = _("This is not the link’s password. Check it, and mind upper and lower case.")
    raise Refusal("wrong-password", message, field="password", status=403)
