"""Which slugs can be issued, and the keys they are stored under."""

import hashlib
import secrets
import unicodedata

from django.utils.translation import gettext as _

import urlcore
from shortener.core.refusals import Refusal

ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"
RANDOM_LENGTH = 8
MAX_CHOSEN_LENGTH = 100
MAX_STORED_LENGTH = 200

ROUTE_FOLDERS = frozenset({"-", ".well-known", "admin", "api", "static"})
ROUTE_PAGES = frozenset({"expand", "favicon.ico", "healthz", "robots.txt", "yourls-api.php"})


def random_slug() -> str:
    return "".join(secrets.choice(ALPHABET) for _position in range(RANDOM_LENGTH))


def fold(slug: str) -> str:
    """Equal for slugs that differ by case alone. SQLite would fold only ASCII."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", slug).casefold())


def claim_for(slug: str) -> str:
    """Equal for slugs that differ by case or look alone."""
    return hashlib.blake2b(urlcore.look_key(slug).encode(), digest_size=16).hexdigest()


def is_route(path: str) -> bool:
    """Whether one of our own pages answers this path, given without its leading slash."""
    return path in ROUTE_PAGES or path.partition("/")[0] in ROUTE_FOLDERS


def clean_slug(text: str) -> str:
    """A chosen slug as it is stored, or a refusal that names what is wrong with it."""
    # Normalizing is quadratic on a long run of marks, so text far past the limit is cut first.
    slug = unicodedata.normalize("NFC", text.strip()[: MAX_CHOSEN_LENGTH * 5])
    if not 0 < len(slug) <= MAX_CHOSEN_LENGTH:
        raise _invalid(_("A short name has 1 to %(max)d characters.") % {"max": MAX_CHOSEN_LENGTH})
    previous = "-"
    for character in slug:
        if character.isspace():
            raise _invalid(_("A short name cannot contain spaces. Use - or _ instead."))
        if not _may_follow(character, previous):
            message = _("A short name cannot contain “%(character)s”. Use letters, digits, - or _.")
            raise _invalid(message % {"character": urlcore.visible(character)})
        previous = character
    if urlcore.look_key(slug) in map(urlcore.look_key, ROUTE_FOLDERS | ROUTE_PAGES):
        raise reserved(slug)
    return slug


def reserved(slug: str) -> Refusal:
    message = _("The short name “%(slug)s” is reserved. Choose another.") % {"slug": slug}
    return Refusal("reserved-slug", message, field="slug")


def _may_follow(character: str, previous: str) -> bool:
    if urlcore.visible(character) != character:
        return False
    if unicodedata.category(character) in ("Mn", "Mc"):
        return unicodedata.category(previous)[0] in "LM"
    return character.isalpha() or character.isdecimal() or character in "-_"


def _invalid(message: str) -> Refusal:
    return Refusal("invalid-slug", message, field="slug")
