from django.db import migrations, models


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel(
            "Item",
            [
                ("id", models.BigAutoField(primary_key=True)),
                ("parent", models.ForeignKey("trial.Item", models.CASCADE, null=True)),
                ("backfills", models.IntegerField()),
            ],
            # `restore --replace` drops the tables that have this prefix.
            options={"db_table": "shortener_item"},
        )
    ]
