"""What release 0.2 only flagged decides a link's status as soon as `migrate` has run."""

import json
import re
from pathlib import Path

import pytest

from shortener import migrations
from tests.support.server import PreloadedServer
from tests.upgrades.release import ADDRESS, RELEASES
from tests.upgrades.test_migrating import Site

(RELEASE,) = (release for release in RELEASES if str(release) == "0.2.0")
BEFORE_THE_FLAG, AFTER_THE_FLAG = "2001-01-01 00:00:00", "2999-01-01 00:00:00"
STATUSES = """
import json
from shortener.models import Link

assert not Link.objects.filter(dangers__contains="?")
slugs = ["to-blocked", "to-look-alike", "imitation"]
print(json.dumps([Link.objects.get(slug=slug).status for slug in slugs]))
"""


@pytest.mark.parametrize(
    ("approved_at", "statuses"),
    [
        (None, ["blocked", "warned", "warned"]),
        (BEFORE_THE_FLAG, ["blocked", "warned", "active"]),
        (AFTER_THE_FLAG, ["blocked", "active", "active"]),
    ],
)
def test_flags_count_unless_a_moderator_approved_them_and_blocks_always_do(
    empty_database, tmp_path, approved_at, statuses
):
    server = PreloadedServer(tmp_path, DATABASE_URL=empty_database, **ADDRESS)
    RELEASE.load_database(server)
    database = Site(tmp_path, empty_database)
    if approved_at:
        database.sql(f"UPDATE shortener_link SET approved_at = '{approved_at}'")
    server.manage("migrate")
    printed = server.manage("shell", "-v0", "-c", STATUSES).stdout
    assert json.loads(printed) == statuses
    # Nodes of that release go on reading these columns until they are replaced.
    assert database.sql("SELECT excused, flagged_at, trace_rules FROM shortener_link")


def test_no_migration_since_that_release_imports_code_that_may_change():
    files = sorted(Path(migrations.__file__).parent.glob("0*.py"))[21:]
    text = "".join(file.read_text() for file in files)
    ours = re.findall(r"^\s*(?:from|import) ((?:shortener|urlcore)\S*)", text, re.MULTILINE)
    assert set(ours) == {"shortener.core.migrating"}
