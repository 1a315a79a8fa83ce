from datetime import timedelta
from typing import Any

from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations
from django.utils import timezone


def shorten_provider_sessions(apps: Any, schema_editor: Any) -> None:
    """Sessions that began at the provider get 12 more hours, in place of up to 14 days."""
    sessions, store = apps.get_model("sessions", "Session").objects, SessionStore()
    end = timezone.now() + timedelta(hours=12)
    for key, encoded in sessions.filter(expire_date__gt=end).values_list("pk", "session_data"):
        data = store.decode(encoded)
        steps = data.get("account_authentication_methods", [])
        if any(step["method"] == "socialaccount" for step in steps):
            # Without the end in its data, the session would be prolonged when it is next saved.
            encoded = store.encode(data | {"_session_expiry": end.isoformat()})
            sessions.filter(pk=key).update(session_data=encoded, expire_date=end)


class Migration(migrations.Migration):
    dependencies = [("sessions", "0001_initial"), ("shortener", "0026_secret_key_record")]

    operations = [
        migrations.AlterModelManagers(name="user", managers=[]),
        migrations.RunPython(shorten_provider_sessions, migrations.RunPython.noop),
    ]
