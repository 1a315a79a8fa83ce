"""One e-mail to the moderators for all that has happened since the last."""

from collections import Counter
from datetime import datetime, timedelta

from django.conf import settings
from django.core.mail import send_mass_mail
from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from shortener.identity.models import User
from shortener.links.models import AuditEntry, Controls
from shortener.links.naming.names import LinkName
from shortener.moderation.models import Report

PAUSE = timedelta(minutes=10)
# The newest entries wait this long, because an older one may not have been committed yet.
SETTLING = timedelta(seconds=5)
MAX_LISTED = 20


def mail_moderators() -> None:
    if not settings.PLAINLINK_SENDS_MAIL:
        return
    last, until = Controls.current().mailed_until, timezone.now() - SETTLING
    if last and until < last + PAUSE:
        return
    news = _news(last or until - timedelta(days=1), until)
    recipients = _recipients() if news else []
    if not recipients:
        return
    subject = f"{settings.PLAINLINK_NAME}: something needs a moderator"
    body = "\n".join([*news, "", f"Open the queue: {settings.PLAINLINK_URL}/admin/", ""])
    with transaction.atomic():
        # Several nodes may get here. Only the one that succeeds in updating the time sends mail.
        if Controls.objects.filter(mailed_until=last).update(mailed_until=until):
            send_mass_mail((subject, body, None, [address]) for address in recipients)


def _news(since: datetime, until: datetime) -> list[str]:
    """It names no destination and quotes no report, which mail filters would take for spam."""
    period = Q(at__gt=since, at__lte=until)
    notices = AuditEntry.objects.filter(period, action__in=["surge", "feed-failed"])
    lines = [
        f"{entry.subject}. {entry.reason}"
        if entry.action == "surge"
        else f"The feed “{entry.subject}” keeps its old list. {entry.reason}"
        for entry in notices
    ]
    reported = Report.objects.filter(period, links__isnull=False)
    sums = reported.values_list("links__slug", "links__domain", "reason").annotate(n=Count("pk"))
    counts = Counter({(LinkName(slug, domain), reason): n for slug, domain, reason, n in sums})
    if counts:
        lines.append(f"Links with new reports or appeals: {len({name for name, _ in counts}):,}")
        lines += [f"  {name}: {n} × {why}" for (name, why), n in counts.most_common(MAX_LISTED)]
    return lines


def _recipients() -> list[str]:
    backend = "django.contrib.auth.backends.ModelBackend"
    moderators = User.objects.with_perm("shortener.moderate_link", backend=backend)
    serving = moderators.filter(suspended_at=None).exclude(email="")
    return sorted(set(serving.values_list("email", flat=True)))
