"""Finds the account and group that own an imported link. An import never creates either."""

from functools import lru_cache, partial

from allauth.account.models import EmailAddress
from django.db.models import Exists, OuterRef, Q

from shortener.identity.members import teams
from shortener.identity.models import User
from shortener.transfer.reading.rows import Row


def find_user(name: str, *, from_file: bool = False) -> int | None:
    """By user name, else by the only user name or e-mail address that matches ignoring case.

    Someone who signed up by themselves could have taken the name or address of anyone in the file.
    Their address counts once it is confirmed, and their name only if the importer typed it.
    """
    vouched_for = Q(chose_own_name=False)
    named = vouched_for if from_file else Q()
    confirmed = EmailAddress.objects.filter(user=OuterRef("pk"), email=name.lower(), verified=True)
    for match in (
        Q(username=name) & named,
        Q(username__iexact=name) & named,
        Q(email__iexact=name) & (vouched_for | Exists(confirmed)),
    ):
        found = list(User.objects.filter(match).values_list("pk", flat=True)[:2])
        if len(found) == 1:
            return found[0]
    return None


def find_group(name: str) -> int | None:
    return teams().filter(name=name).values_list("pk", flat=True).first()


class Owners:
    def __init__(self, default: User | None) -> None:
        self.default = default
        self.user_id = lru_cache(50_000)(partial(find_user, from_file=True))
        self.group_id = lru_cache(50_000)(find_group)

    def assign(self, row: Row) -> None:
        """Turn the row's names into ids. Only a name that matches nobody stays on the row."""
        owner_id = self.user_id(row.owner) if row.owner else None
        group_id = self.group_id(row.group) if row.group else None
        if owner_id:
            row.owner = ""
        if group_id:
            row.group = ""
        elif self.default and not owner_id:
            owner_id = self.default.pk
        if owner_id or group_id:
            row.fields |= {"owner_id": owner_id, "group_id": group_id}
