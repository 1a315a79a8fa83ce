from django.db import migrations, models


class Migration(migrations.Migration):
    """The foreign key needs deferred SQL, so Django itself would commit before it records this."""

    dependencies = [("trial", "0004_index")]
    operations = [
        migrations.CreateModel(
            "Part",
            [
                ("id", models.BigAutoField(primary_key=True)),
                ("item", models.ForeignKey("trial.Item", models.CASCADE)),
            ],
            options={"db_table": "shortener_part"},
        )
    ]
