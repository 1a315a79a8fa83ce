"""Deleting an account."""

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from shortener.core.bulk import any_of
from shortener.core.locks import Lock, hold
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.identity.models import User
from shortener.links import audit
from shortener.links.changelog import announce_all
from shortener.links.models import AuditEntry, Link, locked_ids


@transaction.atomic
def delete_account(user: User, *, by: Actor, with_links: bool = False) -> None:
    """Remove the person. Their links keep working without an owner, unless `with_links`."""
    hold(Lock.FIRST_ACCOUNT)
    others = User.objects.exclude(pk=user.pk).filter(is_superuser=True, is_active=True)
    if user.is_superuser and not others.filter(suspended_at=None).exists():
        message = _("This is the only administrator. Make someone else an administrator first.")
        raise Refusal("last-administrator", message, status=409)
    # Deleting the account also clears `creator`, so those rows are locked in the same order.
    locked = locked_ids(Link.objects.filter(Q(owner=user) | Q(creator=user)))
    links = Link.objects.filter(pk__in=any_of(locked), owner=user)
    retired = 0
    if with_links:
        retired = links.filter(deleted_at=None).update(deleted_at=timezone.now(), trace_due_at=None)
    links.update(owner=None)
    audit.record(by, "delete-account", subject=f"member {user.pk}", reason=f"{retired} links")
    _forget(user)
    user.delete()
    if retired:
        announce_all()


def _forget(user: User) -> None:
    """Remove the name from the places that do not point at the account."""
    AuditEntry.objects.filter(link=None, subject=user.username).update(subject=f"member {user.pk}")
    about_users = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(User))
    about_users.filter(object_id=str(user.pk)).delete()
    theirs = [
        session.pk
        for session in Session.objects.iterator()
        if session.get_decoded().get("_auth_user_id") == str(user.pk)
    ]
    Session.objects.filter(pk__in=theirs).delete()
