from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("shortener", "0009_directory"),
    ]

    operations = [
        migrations.CreateModel(
            name="Domain",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("host", models.CharField(editable=False, max_length=253, unique=True)),
                ("address", models.TextField()),
                ("home_url", models.TextField(blank=True, verbose_name="home address")),
                (
                    "creators",
                    models.CharField(
                        choices=[
                            ("members", "All members"),
                            ("groups", "Only the members of the chosen groups"),
                            ("anyone", "Anyone, also without an account"),
                        ],
                        default="members",
                        max_length=10,
                        verbose_name="who may make links",
                    ),
                ),
            ],
            options={
                "ordering": ["host"],
            },
        ),
        migrations.AddField(
            model_name="change",
            name="domain",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="importjob",
            name="domain",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="Its host, for the rows that name no domain. Leave it empty for the main one.",
                max_length=253,
                verbose_name="short domain",
            ),
        ),
        migrations.AddField(
            model_name="link",
            name="domain",
            field=models.CharField(db_default="", default="", editable=False, max_length=253),
        ),
        migrations.AddField(
            model_name="domain",
            name="groups",
            field=models.ManyToManyField(blank=True, related_name="+", to="auth.group"),
        ),
    ]
