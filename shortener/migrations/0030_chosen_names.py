from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("shortener", "0029_postponed_links")]

    operations = [
        migrations.AddField(
            model_name="user",
            name="chose_own_name",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Anyone can sign up under any name, so an import gives this account only "
                "the links of its confirmed address. Untick this if you know that name and address "
                "are theirs.",
                verbose_name="chose their own name",
            ),
        ),
    ]
