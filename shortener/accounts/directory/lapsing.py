"""The tokens and signatures of a provider's member lapse when that member stops signing in.

They lapse only on a date that `lapse_mail` has announced. So nothing stops without notice, even
when the setting is new or has just been lowered.
"""

from datetime import datetime, timedelta

from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import ngettext

from shortener.core.refusals import Refusal
from shortener.identity.members import uses_provider
from shortener.identity.models import User
from shortener.web.addresses import absolute


def allowed_absence() -> timedelta:
    return timedelta(days=settings.PLAINLINK_OIDC_TOKEN_DAYS)


def notice_period() -> timedelta:
    return min(timedelta(days=7), allowed_absence() / 2)


def lapses_at(user: User) -> datetime | None:
    """When the member's tokens stop, or stopped, working. None if they never do."""
    if not (allowed_absence() and uses_provider(user)):
        return None
    return _announced(user) or max(_due_at(user), timezone.now() + notice_period())


def has_lapsed(user: User) -> bool:
    # Every API call asks this, so the query comes last.
    announced = _announced(user) if allowed_absence() else None
    return announced is not None and announced <= timezone.now() and uses_provider(user)


def refuse_if_lapsed(user: User, *, status: int = 403) -> None:
    if not has_lapsed(user):
        return
    days = settings.PLAINLINK_OIDC_TOKEN_DAYS
    message = ngettext(
        "This account has not signed in with %(provider)s for more than %(days)d day, so it cannot "
        "use tokens or signatures. To renew them, sign in with %(provider)s at %(page)s",
        "This account has not signed in with %(provider)s for more than %(days)d days, so it "
        "cannot use tokens or signatures. To renew them, sign in with %(provider)s at %(page)s",
        days,
    ) % {"provider": settings.PLAINLINK_OIDC_NAME, "days": days, "page": renewal_page()}
    raise Refusal("token-lapsed", message, status=status)


def renewal_page() -> str:
    # The sign-in page would send away someone who still has a session. This one has a button.
    return absolute(reverse("tokens"))


def _due_at(user: User) -> datetime:
    return (user.provider_sign_in_at or user.date_joined) + allowed_absence()


def _announced(user: User) -> datetime | None:
    """The announced date, unless the operator has allowed more days since."""
    at = user.tokens_lapse_at
    return at if at and at >= _due_at(user) else None
