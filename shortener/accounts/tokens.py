"""API tokens. Each is shown once and stored as a hash."""

import secrets

from django.utils import timezone
from django.utils.translation import gettext as _

from shortener.accounts.directory.lapsing import refuse_if_lapsed
from shortener.core.refusals import Refusal
from shortener.core.text import clean_line
from shortener.identity.hashing import digest
from shortener.identity.models import ApiToken, User

MAX_NAME_LENGTH = 100
MAX_TOKENS = 100


def issue_token(user: User, name: str) -> str:
    refuse_if_lapsed(user)
    name = clean_line(name, "name", MAX_NAME_LENGTH)
    if not name:
        message = _("Give the token a name, such as that of the program that will use it.")
        raise Refusal("invalid-name", message, field="name")
    if user.api_tokens.count() >= MAX_TOKENS:
        message = _("An account can have %(max)d tokens. Revoke one first.") % {"max": MAX_TOKENS}
        raise Refusal("too-many-tokens", message)
    # The prefix lets secret scanners and people recognise it.
    token = f"plainlink_{secrets.token_hex(24)}"
    ApiToken.objects.create(user=user, name=name, digest=digest(token))
    return token


def token_holder(token: str) -> User | None:
    valid = ApiToken.objects.filter(digest=digest(token), user__is_active=True)
    found = valid.select_related("user").first()
    if found is None:
        return None
    refuse_if_lapsed(found.user, status=401)
    if found.last_used_on != (today := timezone.localdate()):
        ApiToken.objects.filter(pk=found.pk).update(last_used_on=today)
    return found.user
