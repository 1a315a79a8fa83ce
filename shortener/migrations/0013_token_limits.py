import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("shortener", "0012_slug_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="apitoken",
            name="domain",
            field=models.CharField(editable=False, max_length=253, null=True),
        ),
        migrations.AddField(
            model_name="apitoken",
            name="group",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="auth.group",
            ),
        ),
        migrations.AddField(
            model_name="apitoken",
            name="last_day",
            field=models.DateField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="apitoken",
            name="scope",
            field=models.CharField(
                choices=[
                    ("read", "read links"),
                    ("create", "read and create links"),
                    ("full", "read, create, change and delete links"),
                ],
                db_default="full",
                default="full",
                editable=False,
                max_length=10,
            ),
        ),
    ]
