from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from shortener.accounts.directory.lapse_mail import announce_lapses
from shortener.accounts.directory.memberships import remove_absent_members
from shortener.accounts.models import CacheEntry
from shortener.core.background_job import Job


def prune_sign_ins() -> None:
    SessionStore.clear_expired()
    CacheEntry.objects.filter(expires__lt=timezone.now()).delete()


JOBS = [
    Job(announce_lapses, 600),
    Job(remove_absent_members, 600),
    Job(prune_sign_ins, 600),
]
