"""The audit trail: who did what, when and why."""

from collections.abc import Collection
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet

from shortener.core.bulk import any_of
from shortener.core.text import clean_line
from shortener.identity.actors import Actor
from shortener.links.models import AuditEntry, Effect, Link

MAX_REASON_LENGTH = 500
_UNDOABLE_FIELDS = ", ".join(
    field.name for field in Effect._meta.fields if field.name != "id" and not field.is_relation
)


def clean_reason(text: str) -> str:
    return clean_line(text, "reason", MAX_REASON_LENGTH)


def record(
    by: Actor,
    action: str,
    *,
    link: Link | None = None,
    subject: str = "",
    reason: str = "",
    affecting: Collection[int] = (),
    **fields: Any,
) -> AuditEntry:
    """Call before changing the links in `affecting`: their present values are kept for undo."""
    if len(affecting) == 1 and not subject:
        link = Link.objects.get(pk__in=affecting)
    entry = AuditEntry.objects.create(
        user=by.user,
        system="anonymous" if by.is_anonymous else by.system,
        action=action,
        link=link,
        subject=subject or (link.slug if link else f"{len(affecting):,} links"),
        reason=reason,
        link_count=len(affecting) or int(link is not None),
        **fields,
    )
    if affecting:
        ids = any_of(affecting)
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO shortener_effect (entry_id, link_id, {_UNDOABLE_FIELDS}) "
                f"SELECT %s, id, {_UNDOABLE_FIELDS} FROM shortener_link WHERE id IN ({ids.sql})",
                [entry.pk, *ids.params],
            )
    return entry


def history(link: Link) -> QuerySet[AuditEntry]:
    in_bulk = list(link.effects.values_list("entry", flat=True))
    entries = AuditEntry.objects.filter(Q(link=link) | Q(pk__in=in_bulk))
    return entries.select_related("user", "undone_by").order_by("-pk")
