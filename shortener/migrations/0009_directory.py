from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def copy_latest_sign_ins(apps: Any, schema_editor: Any) -> None:
    """Until now, only allauth noted when the provider last answered for a member."""
    identities = apps.get_model("socialaccount", "SocialAccount").objects
    latest = identities.filter(user=models.OuterRef("pk")).order_by("-last_login")
    members = apps.get_model("shortener", "User").objects.filter(pk__in=identities.values("user"))
    members.update(provider_sign_in_at=models.Subquery(latest.values("last_login")[:1]))


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("shortener", "0008_expiry_zone"),
        ("socialaccount", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="DirectoryGroup",
            fields=[
                (
                    "group",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="directory",
                        serialize=False,
                        to="auth.group",
                    ),
                ),
                ("claim_values", models.JSONField()),
            ],
            options={"default_permissions": ()},
        ),
        migrations.AddField(
            model_name="user",
            name="provider_sign_in_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="user",
            name="tokens_lapse_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.RunPython(copy_latest_sign_ins, migrations.RunPython.noop),
    ]
