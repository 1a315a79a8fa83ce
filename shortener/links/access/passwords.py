"""A link's password, of which we store only a slow hash."""

import unicodedata

from django.contrib.auth.hashers import make_password
from django.utils.translation import gettext as _

from shortener.core.refusals import invalid_field
from shortener.core.text import clean_line
from shortener.links.judging.chains import hold_carriers
from shortener.links.models import Link, ReviewReason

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
