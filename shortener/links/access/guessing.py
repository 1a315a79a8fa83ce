"""Checking the password that a visitor gives for a link, and limiting wrong guesses.

Only a wrong password is counted, after its check. Each worker checks one password at a time, so
at most one guess for each other worker can slip past a limit.
"""

import hmac
import secrets
from contextlib import suppress

from django.contrib.auth.hashers import check_password
from django.utils.translation import gettext as _

from shortener.core.concurrency import Semaphore
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.links.access.passwords import clean_password
from shortener.links.models import Link
from shortener.screening import ratelimits

# Once this share of a link's limit is used up, it accepts a password only from an address that has
# sent it fewer wrong ones than this. So guessers are stopped long before the link closes to all.
ALLOWANCES = [(0.4, 5), (0.6, 1)]
MAX_REMEMBERED = 10_000

# The queue has room for a lecture hall that waits for the first slow check.
_checks = Semaphore(at_once=1, waiting=64)
# Keyed hashes of the passwords that proved right, so that only the first of a crowd costs a slow
# hash. They and their key never leave this process.
_proved_right: set[bytes] = set()
_KEY = secrets.token_bytes()
_EVERYONE = Actor()


def require_password(link: Link, text: str, by: Actor) -> None:
    """Raise a `Refusal` unless `text` is the link's password and the visitor may still guess."""
    guess = ""
    with suppress(Refusal):
        guess = clean_password(text)
    if guess:
        # Ask before queueing too, so that refused guessers cannot fill the queue.
        _require_allowance(link, by)
        with _checks.hold():
            _require_allowance(link, by)
            if _is_right(guess, link.password_hash):
                return
            ratelimits.spend(ratelimits.WRONG_PASSWORDS_FOR_LINK, _EVERYONE, about=link.pk)
            ratelimits.spend(ratelimits.WRONG_PASSWORDS, by, about=link.pk)
            ratelimits.spend(ratelimits.WRONG_PASSWORDS_ANYWHERE, by)
    message = _("This is not the link’s password. Check it, and mind upper and lower case.")
    raise Refusal("wrong-password", message, field="password", status=403)


def _require_allowance(link: Link, by: Actor) -> None:
    for_link, anywhere = ratelimits.WRONG_PASSWORDS_FOR_LINK, ratelimits.WRONG_PASSWORDS_ANYWHERE
    if ratelimits.used(anywhere, by) >= anywhere.count:
        raise ratelimits.refusal(anywhere, by)
    total = ratelimits.used(for_link, _EVERYONE, about=link.pk)
    own = ratelimits.used(ratelimits.WRONG_PASSWORDS, by, about=link.pk)
    lowered = [most for share, most in ALLOWANCES if total >= share * for_link.count]
    if total >= for_link.count or own >= min([ratelimits.WRONG_PASSWORDS.count, *lowered]):
        raise ratelimits.refusal(for_link, by)


def _is_right(guess: str, password_hash: str) -> bool:
    proof = hmac.digest(_KEY, f"{password_hash} {guess}".encode(), "sha256")
    if proof in _proved_right:
        return True
    if not check_password(guess, password_hash):
        return False
    if len(_proved_right) >= MAX_REMEMBERED:
        _proved_right.clear()
    _proved_right.add(proof)
    return True
