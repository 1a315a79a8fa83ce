from collections.abc import Iterable

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session


def end_sessions(user_ids: Iterable[int]) -> None:
    """Sign these members out everywhere. No column names a session's member, so all are read."""
    wanted = set(map(str, user_ids))
    theirs = [
        session.pk
        for session in Session.objects.iterator()
        if session.get_decoded().get(SESSION_KEY) in wanted
    ]
    Session.objects.filter(pk__in=theirs).delete()
