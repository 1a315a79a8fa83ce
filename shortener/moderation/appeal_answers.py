"""Telling a link's owners how an appeal was decided, on their page and by mail.

An appeal is granted when the link's last block ends, whatever ends it. So the answer is read from
the link's events and the audit trail, instead of being written by each way of lifting a block.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from shortener.identity.members import teams
from shortener.identity.models import User
from shortener.links.models import AuditEntry, Link, LinkEvent
from shortener.links.status import Status
from shortener.moderation.models import MailedAnswer, Report
from shortener.web.addresses import absolute

# How long the owner's page goes on saying that a block was lifted.
SHOWN_FOR = timedelta(days=30)
# Setting up mail, or upgrading, must not send the answers to old appeals.
MAILED_WITHIN = timedelta(days=1)
_BLOCKING = ["block", "suspend", "add-rule", "remove-rule", "apply-feed", "remove-feed"]


@dataclass(frozen=True)
class AppealAnswer:
    granted: bool
    at: datetime
    # What the moderator wrote for the owner. The reason in the audit trail stays private.
    text: str


def appeal_answer(link: Link) -> AppealAnswer | None:
    """The answer to the link's last appeal, for as long as it is true."""
    if link.appealed_at or link.deleted_at:
        return None
    return _refusal(link) if link.status == Status.BLOCKED else _grant(link)


def _refusal(link: Link) -> AppealAnswer | None:
    """A refusal counts only for the block that the link is under now."""
    refusal = Q(entry__action="reject-appeal")
    another_block = Q(entry__action__in=_BLOCKING, blocked_at=None)
    standing = link.effects.filter(refusal | another_block, entry__undone_by=None)
    last = standing.select_related("entry").order_by("entry_id").last()
    if not last or last.entry.action != "reject-appeal":
        return None
    return AppealAnswer(False, last.entry.at, last.entry.details.get("answer", ""))


def _grant(link: Link) -> AppealAnswer | None:
    closing = _appeal_events().filter(link=link).order_by("pk").last()
    if not closing or closing.action == "reject-appeal" or closing.at < timezone.now() - SHOWN_FOR:
        return None
    unblockings = AuditEntry.objects.filter(action="unblock", undone_by=None)
    appealed_at = closing.changes["appealed_at"][0]
    entry = unblockings.filter(effects__link=link, effects__appealed_at=appealed_at).last()
    return AppealAnswer(True, closing.at, entry.details.get("answer", "") if entry else "")


def _appeal_events() -> QuerySet[LinkEvent]:
    """The events that open or close an appeal."""
    return LinkEvent.objects.filter(changes__has_key="appealed_at")


def recipients(links: QuerySet[Link]) -> QuerySet[User]:
    """The owners of these links to whom we can send mail."""
    if not settings.PLAINLINK_SENDS_MAIL:
        return User.objects.none()
    groups = teams().filter(pk__in=links.values("group"))
    owners = Q(pk__in=links.values("owner")) | Q(groups__in=groups)
    return User.objects.filter(owners, is_active=True).exclude(email="").distinct()


def mail_appeal_answers() -> None:
    if not settings.PLAINLINK_SENDS_MAIL:
        return
    appealed = Report.objects.filter(reason=Report.APPEAL).values("links")
    closings = _appeal_events().filter(
        ~Exists(_appeal_events().filter(link=OuterRef("link"), pk__gt=OuterRef("pk"))),
        link__in=appealed,
        link__appealed_at=None,
        at__gt=timezone.now() - MAILED_WITHIN,
        mailed_answer=None,
    )
    for closing in closings.select_related("link"):
        # Several nodes may get here. Only the one that inserts the row sends the mail.
        with transaction.atomic():
            if MailedAnswer.objects.get_or_create(event=closing)[1] and closing.link:
                _mail(closing.link)


def _mail(link: Link) -> None:
    if (answer := appeal_answer(link)) is None:
        return
    context = {"link": link, "answer": answer, "page": absolute(reverse("my-link", args=[link.pk]))}
    for user in recipients(Link.objects.filter(pk=link.pk)):
        with translation.override(user.language or settings.LANGUAGE_CODE):
            subject = _("The answer to an appeal for your link")
            body = render_to_string("moderation/answer_mail.txt", context)
        send_mail(f"[{settings.PLAINLINK_NAME}] {subject}", body, None, [user.email])
