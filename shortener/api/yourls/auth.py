"""Who calls /yourls-api.php. The first rule that fits decides, and cookies never count."""

from collections.abc import Callable
from copy import copy
from functools import partial

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest

from shortener.api.yourls.protocol import Answer, Parameters, error
from shortener.api.yourls.signatures import plain_signer, timed_signer
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.identity.members import has_second_factor
from shortener.identity.models import User
from shortener.screening import ratelimits

CREDENTIALS = frozenset({"signature", "timestamp", "username", "password"})
# Apart from SIGN_IN, so that a forgotten client with a revoked signature locks no person out.
SIGNATURE_GUESSES = ratelimits.Limit("yourls-signature", 100)
# Longer than any account's name. SQLite cannot even look for a very long one.
MAX_NAME_LENGTH = 1000
ACCOUNT_LOCK_SECONDS = 300


def identify(request: HttpRequest, parameters: Parameters) -> Actor | None:
    """None if the caller must sign in. Wrong credentials never fall back to a visitor's rights."""
    visitor = Actor.visitor(request)
    signature, timestamp = parameters.get("signature"), parameters.get("timestamp")
    username, password = parameters.get("username"), parameters.get("password")
    if signature and timestamp:
        check = partial(timed_signer, signature, timestamp, parameters.get("hash", ""))
        return _attempt(check, SIGNATURE_GUESSES, visitor)
    if signature and timestamp is None:
        return _attempt(partial(plain_signer, signature), SIGNATURE_GUESSES, visitor)
    if username and password:
        check = partial(_password_holder, request, username, password)
        return _attempt(check, ratelimits.SIGN_IN, visitor)
    if CREDENTIALS & parameters.keys() or settings.PLAINLINK_CREATE == "members":
        return None
    return visitor


def sign_in_needed(parameters: Parameters) -> Answer:
    by_password = "username" in parameters or "password" in parameters
    return error(
        403, "Invalid username or password" if by_password else "Please log in", callback=""
    )


def _attempt(check: Callable[[], User | None], limit: ratelimits.Limit, by: Actor) -> Actor | None:
    """Only failures count, but once they are used up a right guess is refused like a wrong one."""
    _require_unspent(limit, by)
    user = check()
    if user is None:
        ratelimits.spend(limit, by)
        return None
    # Guesses sent all at once pass the first check together.
    _require_unspent(limit, by)
    return Actor(user, by.address)


def _require_unspent(limit: ratelimits.Limit, by: Actor) -> None:
    with transaction.atomic():
        ratelimits.spend(limit, by)
        transaction.set_rollback(True)


def _password_holder(request: HttpRequest, username: str, password: str) -> User | None:
    if "\0" in username or len(username) > MAX_NAME_LENGTH:
        return None
    # allauth counts each account's wrong passwords from all addresses, but never those of a GET.
    request = copy(request)
    request.method = "POST"
    try:
        user: User | None = get_adapter().authenticate(
            request, username=username, password=password
        )
    except ValidationError as locked:
        raise Refusal(
            "rate-limited", locked.messages[0], status=429, retry_after=ACCOUNT_LOCK_SECONDS
        ) from None
    # allauth also hands back an inactive account, so that its own page can say why it is refused.
    return user if user and user.is_active and not has_second_factor(user) else None
