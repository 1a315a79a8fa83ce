"""Deleting an account."""

from allauth.account.models import EmailAddress
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from shortener.database.locks import Lock, hold
from shortener.identity.actors import Actor
from shortener.identity.members import require_another_administrator
from shortener.identity.models import User
from shortener.identity.sessions import end_sessions
from shortener.links import audit
from shortener.links.models import AuditEntry, Link
from shortener.links.writing import writing_links
from shortener.mail.models import QueuedMail


@transaction.atomic
def delete_account(user: User, *, by: Actor, with_links: bool = False) -> None:
    """Remove the person. Their links keep working without an owner, unless `with_links`."""
    hold(Lock.FIRST_ACCOUNT)
    if user.is_superuser:
        require_another_administrator(user)
    # The events are stored last, when an account that deletes itself no longer exists.
    author = Actor(system="a deleted account") if by.user == user else by
    with writing_links(author, "delete-account") as writer:
        # All at once, because locking them in three steps would not keep the order of their ids.
        writer.lock(Link.objects.filter(Q(owner=user) | Q(creator=user)))
        owned = Link.objects.filter(owner=user)
        to_delete = owned.filter(deleted_at=None, group=None) if with_links else owned.none()
        deleted = writer.update(to_delete, deleted_at=timezone.now(), trace_due_at=None)
        writer.update(owned, owner_id=None, restorable=False)
        writer.update(Link.objects.filter(creator=user), creator_id=None)
        reason = f"{len(deleted)} links"
        audit.record(by, "delete-account", subject=f"member {user.pk}", reason=reason)
        _forget(user)
        user.delete()


def _forget(user: User) -> None:
    """Remove the name from the places that do not point at the account."""
    AuditEntry.objects.filter(link=None, subject=user.username).update(subject=f"member {user.pk}")
    about_users = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(User))
    about_users.filter(object_id=str(user.pk)).delete()
    addresses = [
        user.email,
        *EmailAddress.objects.filter(user=user).values_list("email", flat=True),
    ]
    shared = User.objects.exclude(pk=user.pk).values("email")
    QueuedMail.objects.filter(recipient__in=addresses).exclude(recipient__in=shared).delete()
    end_sessions([user.pk])
