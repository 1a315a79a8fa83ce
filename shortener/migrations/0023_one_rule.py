from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("shortener", "0022_mailed_answers")]

    operations = [
        migrations.RemoveIndex(model_name="link", name="link_waiting"),
        migrations.AddField(
            model_name="link",
            name="new_dangers",
            field=models.TextField(db_default="", default="", editable=False),
        ),
        migrations.AddField(
            model_name="effect",
            name="new_dangers",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="trace", name="earlier_downloads", field=models.JSONField(null=True)
        ),
        migrations.CreateModel(
            name="CarriedHost",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("host", models.CharField(max_length=260)),
                (
                    "link",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=models.CASCADE,
                        related_name="carried_hosts",
                        to="shortener.link",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "indexes": [
                    models.Index(
                        fields=["host"], name="carried_host", opclasses=["varchar_pattern_ops"]
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="EarlierHop",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("site", models.CharField(max_length=255)),
                ("url", models.TextField()),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=models.CASCADE, related_name="earlier_hops", to="shortener.link"
                    ),
                ),
            ],
            options={"default_permissions": ()},
        ),
    ]
