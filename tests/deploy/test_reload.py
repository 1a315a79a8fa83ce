"""A reload never gives new code a database that is not ready for it."""

import signal

import pytest

from tests.drills.processes import workers_of
from tests.support.waiting import eventually

SETTINGS = """
from shortener.site.settings import *
INSTALLED_APPS = [*INSTALLED_APPS, "release"]
"""
MIGRATION = """
from django.db import migrations
class Migration(migrations.Migration):
    operations = [migrations.RunSQL({!r})]
"""


@pytest.mark.slow
def test_reload_migrates_first_and_keeps_the_old_workers_if_that_fails(new_server, tmp_path):
    migrations = tmp_path / "release/migrations"
    migrations.mkdir(parents=True)
    for package in (migrations, migrations.parent):
        (package / "__init__.py").touch()
    (tmp_path / "with_release.py").write_text(SETTINGS)
    options = {"PYTHONPATH": str(tmp_path), "DJANGO_SETTINGS_MODULE": "with_release"}
    with new_server(migrated=True, **options) as server:
        old = workers_of(server)
        (migrations / "0001_new.py").write_text(MIGRATION.format("SELECT nonsense"))
        server.process.send_signal(signal.SIGHUP)
        eventually(lambda: "was not reloaded" in server.log.read_text(), 60)
        assert workers_of(server) == old

        (migrations / "0001_new.py").write_text(MIGRATION.format("SELECT 1"))
        server.process.send_signal(signal.SIGHUP)
        eventually(lambda: not set(old) & set(workers_of(server)), 60)
        assert "[X] 0001_new" in server.manage("showmigrations", "release").stdout
