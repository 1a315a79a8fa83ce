import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("shortener", "0005_outbox"),
    ]

    operations = [
        migrations.AddField(
            model_name="importedlink",
            name="job",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="shortener.importjob",
            ),
        ),
        migrations.AddField(
            model_name="importjob",
            name="random_slugs",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Give rows without a slug a random one, even if an unknown column may hold it.",
            ),
        ),
        migrations.AddField(
            model_name="importjob",
            name="undo_entry",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="shortener.auditentry",
            ),
        ),
        migrations.AlterField(
            model_name="importjob",
            name="state",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("running", "Running"),
                    ("done", "Done"),
                    ("incomplete", "Done, with problems"),
                    ("failed", "Failed"),
                    ("undoing", "Undoing"),
                    ("undone", "Undone"),
                ],
                default="waiting",
                editable=False,
                max_length=12,
            ),
        ),
    ]
