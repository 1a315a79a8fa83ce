import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("shortener", "0015_trace_indexes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("origin", models.TextField(editable=False, verbose_name="receiver")),
                ("sealed_url", models.BinaryField()),
                ("sealed_key", models.BinaryField()),
                ("event_types", models.JSONField(blank=True, default=list)),
                (
                    "text_only",
                    models.BooleanField(
                        default=False,
                        help_text="For chat systems that refuse other fields, such as Mattermost.",
                    ),
                ),
                (
                    "intranet",
                    models.BooleanField(
                        default=False,
                        help_text="Let its host name lead to a private network. This is set by itself for a private IP address or a name such as localhost.",
                    ),
                ),
                (
                    "active",
                    models.BooleanField(
                        default=True, help_text="What happens while this is off is never sent."
                    ),
                ),
                (
                    "active_since",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "free_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("failures_in_a_row", models.PositiveIntegerField(default=0, editable=False)),
                ("problem", models.TextField(blank=True, editable=False)),
                (
                    "delivered_at",
                    models.DateTimeField(editable=False, null=True, verbose_name="last delivery"),
                ),
            ],
            options={
                "ordering": ["pk"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="WebhookMessage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.CharField(max_length=40, verbose_name="webhook-id")),
                ("type", models.CharField(max_length=40)),
                ("happened_at", models.DateTimeField(verbose_name="happened")),
                ("facts", models.JSONField()),
                ("series", models.CharField(blank=True, max_length=120)),
                ("queued_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField(null=True, verbose_name="next attempt")),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("problem", models.TextField(blank=True)),
            ],
            options={
                "verbose_name": "undelivered webhook message",
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="linkevent",
            name="for_webhooks",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="webhookmessage",
            name="webhook",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="messages",
                to="shortener.webhook",
            ),
        ),
        migrations.AddIndex(
            model_name="webhookmessage",
            index=models.Index(fields=["webhook", "due_at", "id"], name="webhook_message_due"),
        ),
    ]
