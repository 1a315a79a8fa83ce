"""Adds the outbox, and removes addresses that accounts no longer have."""

from typing import Any

import django.utils.timezone
from django.db import migrations, models
from django.db.models.functions import Lower


def remove_former_addresses(apps: Any, schema_editor: Any) -> None:
    """allauth's list kept an address that an administrator had replaced or removed.

    A change that the member asked for stays, where it can be told from such an address.
    """
    rows = apps.get_model("account", "EmailAddress").objects.using(schema_editor.connection.alias)
    is_current = models.Q(email=Lower("user__email"))
    confirmed = rows.filter(is_current, verified=True).values("user")
    asked_for = models.Q(verified=False, primary=False) & (
        models.Q(user__in=confirmed) | models.Q(user__email="")
    )
    rows.exclude(is_current).exclude(asked_for).delete()


class Migration(migrations.Migration):
    dependencies = [
        ("account", "0009_emailaddress_unique_primary_email"),
        ("shortener", "0004_queue_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="QueuedMail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("recipient", models.TextField()),
                ("sealed", models.TextField()),
                ("queued_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.RunPython(remove_former_addresses, migrations.RunPython.noop),
    ]
