from typing import Any

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations
from django.db.models import CharField
from django.db.models.functions import Cast

ADDITION = 1
TOTP_KEYS = {"mfa.totp.secret", "offered_totp_secret"}


def mark_chosen_names(apps: Any, schema_editor: Any) -> None:
    """Nothing recorded who signed up, so mark each member whom no one is known to have named."""
    added = apps.get_model("admin", "LogEntry").objects.filter(
        action_flag=ADDITION, content_type__app_label="shortener", content_type__model="user"
    )
    members = (
        apps.get_model("shortener", "User")
        .objects.filter(is_staff=False, is_superuser=False)
        .alias(id_text=Cast("pk", CharField()))
        .exclude(id_text__in=added.exclude(object_id=None).values("object_id"))
    )
    if settings.PLAINLINK_SIGNUP == "open":
        members.exclude(password__startswith="!").update(chose_own_name=True)
    # The form after a provider's sign-in let people replace the name that the provider had sent.
    identities = apps.get_model("socialaccount", "SocialAccount").objects.filter(
        user__in=members.filter(password__startswith="!")
    )
    for pk, name, claims in identities.values_list("user", "user__username", "extra_data"):
        if claims.get("userinfo", {}).get("preferred_username", name) != name:
            members.filter(pk=pk).update(chose_own_name=True)


def remove_totp_secrets_from_sessions(apps: Any, schema_editor: Any) -> None:
    """Setting up a second factor left its secret in the session, where it is only signed."""
    sessions, store = apps.get_model("sessions", "Session").objects, SessionStore()
    for key, encoded in sessions.values_list("pk", "session_data"):
        data = store.decode(encoded)
        if TOTP_KEYS & data.keys():
            kept = {name: value for name, value in data.items() if name not in TOTP_KEYS}
            sessions.filter(pk=key).update(session_data=store.encode(kept))


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0001_initial"),
        ("socialaccount", "0006_alter_socialaccount_extra_data"),
        ("shortener", "0030_chosen_names"),
    ]

    operations = [
        migrations.RunPython(mark_chosen_names, migrations.RunPython.noop),
        migrations.RunPython(remove_totp_secrets_from_sessions, migrations.RunPython.noop),
    ]
