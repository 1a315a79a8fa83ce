from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("shortener", "0011_domain_indexes")]

    operations = [
        migrations.RemoveConstraint(model_name="link", name="link_slug"),
        migrations.RemoveIndex(model_name="link", name="link_folded_slug"),
    ]
