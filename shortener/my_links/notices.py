"""Mails owners about problems with their links.

Each problem is mentioned once, and one mail covers all of a member's new problems. The job looks at
the links' current state instead of reacting to events, so it notices a block whatever caused it.
"""

from itertools import islice

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import ngettext

from shortener.identity.members import teams
from shortener.identity.models import User
from shortener.links.models import Link
from shortener.links.needs_attention import in_trouble, with_trouble
from shortener.my_links.models import Notice
from shortener.web.addresses import absolute

LISTED = 20


def mail_notices() -> None:
    if not settings.PLAINLINK_SENDS_MAIL:
        return
    _drop_outdated()
    _create_new_notices()
    due = Notice.objects.filter(due_at__lte=timezone.now())
    for user in User.objects.filter(pk__in=due.values("user")):
        # The update locks these notices and marks them as ours, so no other node mails them too.
        mark = timezone.now()
        with transaction.atomic():
            if due.filter(user=user).update(due_at=mark):
                _deliver(user, Notice.objects.filter(user=user, due_at=mark))


def _drop_outdated() -> None:
    still_theirs = Q(owner=OuterRef("user")) | Q(group__user=OuterRef("user"))
    same = with_trouble(Link.objects.filter(still_theirs, pk=OuterRef("link")))
    Notice.objects.exclude(Exists(same.filter(Q(trouble=OuterRef("trouble"))))).delete()


def _create_new_notices() -> None:
    troubled = with_trouble(Link.objects.filter(in_trouble()))
    for member, links in (
        ("owner", troubled.exclude(owner=None)),
        ("group__user", troubled.filter(group__in=teams())),
    ):
        told = Notice.objects.filter(link=OuterRef("pk"), user=OuterRef("member"))
        untold = links.annotate(member=F(member)).filter(~Exists(told))
        rows = untold.values_list("pk", "member", "trouble").iterator()
        notices = (Notice(link_id=pk, user_id=user, trouble=why) for pk, user, why in rows if user)
        while batch := list(islice(notices, 1000)):
            Notice.objects.bulk_create(batch, ignore_conflicts=True)


def _deliver(user: User, notices: QuerySet[Notice]) -> None:
    if user.email and user.wants_notices and user.is_active:
        with translation.override(user.language or settings.LANGUAGE_CODE):
            subject, body = _compose(notices)
        send_mail(f"[{settings.PLAINLINK_NAME}] {subject}", body, None, [user.email])
    notices.update(due_at=None)


def _compose(notices: QuerySet[Notice]) -> tuple[str, str]:
    count = notices.count()
    subject = ngettext(
        "%(count)d of your links needs attention", "%(count)d of your links need attention", count
    ) % {"count": count}
    context = {
        "notices": notices.select_related("link").order_by("link")[:LISTED],
        "more": max(0, count - LISTED),
        "page": f"{absolute(reverse('my-links'))}?status=trouble",
    }
    return subject, render_to_string("my_links/notice_mail.txt", context)
