from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("shortener", "0002_link_events"),
    ]

    operations = [
        migrations.CreateModel(
            name="Rejudging",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("checks", models.CharField(max_length=32)),
                ("done_up_to", models.BigIntegerField(null=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.RemoveIndex(
            model_name="link",
            name="link_queue",
        ),
        migrations.AddField(
            model_name="link",
            name="excused",
            field=models.TextField(db_default="", default="", editable=False),
        ),
        migrations.AddField(
            model_name="link",
            name="flagged_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="link",
            name="trace_rules",
            field=models.SmallIntegerField(db_default=0, default=1, editable=False),
        ),
        migrations.AddField(
            model_name="trace",
            name="download",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="trace",
            name="obstacle",
            field=models.CharField(db_default="", default="", max_length=40),
        ),
        migrations.AlterField(
            model_name="link",
            name="review_reason",
            field=models.CharField(
                blank=True,
                choices=[
                    ("new", "New anonymous link"),
                    ("held", "Held by a moderator"),
                    ("repair", "Imported with an address that needs repair"),
                    ("password", "Had a password before it was imported"),
                    ("carried", "Carries a blocked address"),
                ],
                editable=False,
                max_length=10,
            ),
        ),
    ]
