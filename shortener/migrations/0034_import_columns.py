from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("shortener", "0033_import_updates")]

    operations = [
        migrations.AddField(
            model_name="importjob",
            name=name,
            field=models.JSONField(db_default=[], default=list, editable=False),
        )
        for name in ("column_choices", "shown_columns")
    ]
