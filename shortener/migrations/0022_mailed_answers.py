import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("shortener", "0021_browser"),
    ]

    operations = [
        migrations.CreateModel(
            name="MailedAnswer",
            fields=[
                (
                    "event",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="mailed_answer",
                        serialize=False,
                        to="shortener.linkevent",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
