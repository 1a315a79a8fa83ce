from typing import Any

from django.db import migrations, models

from shortener.core.migrating import AddIndexConcurrently, AddUniqueIndexConcurrently


def analyze_domain(apps: Any, schema_editor: Any) -> None:
    """Without statistics, PostgreSQL would expect few links to be on the main domain."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("ANALYZE shortener_link (domain)")


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("shortener", "0010_domains")]

    operations = [
        AddIndexConcurrently(
            model_name="link",
            index=models.Index(fields=["folded_slug", "domain"], name="link_folded_name"),
        ),
        AddIndexConcurrently(
            model_name="link",
            index=models.Index(
                condition=~models.Q(domain=""), fields=["domain", "id"], name="link_domain"
            ),
        ),
        AddUniqueIndexConcurrently(
            model_name="link",
            constraint=models.UniqueConstraint(
                models.F("slug"), models.F("domain"), name="link_name"
            ),
        ),
        migrations.RunPython(analyze_domain, migrations.RunPython.noop),
    ]
