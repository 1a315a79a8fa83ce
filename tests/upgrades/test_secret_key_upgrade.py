"""Earlier releases recorded no secret key, and stored second factors readably."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.server import PreloadedServer
from tests.upgrades.release import ADDRESS, RELEASES

RELEASE = next(release for release in RELEASES if str(release) == "0.2.0")
SECRET = RELEASE.read("credentials")["totp_secret"]


@pytest.fixture
def server(empty_database, tmp_path):
    return PreloadedServer(tmp_path, DATABASE_URL=empty_database, **ADDRESS)


def tables_in(backup):
    """The rows of each model in a backup, as dictionaries."""
    tables = {}
    for line in map(json.loads, gzip.decompress(backup.read_bytes()).splitlines()[1:-1]):
        if isinstance(line, dict):
            fields, rows = line["fields"], tables.setdefault(line["model"], [])
        else:
            rows.append(dict(zip(fields, line, strict=True)))
    return tables


def stored(server):
    server.manage("backup", server.folder / "backup")
    return tables_in(server.folder / "backup")


@pytest.mark.parametrize("own_key", [None, "made by this node before the upgrade"])
def test_node_with_the_wrong_key_cannot_claim_an_old_database(server, own_key):
    RELEASE.load_database(server)
    file = server.folder / "secret-key"
    right_key = file.read_text()
    file.write_text(own_key) if own_key else file.unlink()
    done = server.manage("migrate", check=False)
    assert done.returncode == 1
    assert str(file) in done.stderr
    assert file.exists() == bool(own_key)
    server.manage("migrate", PLAINLINK_SECRET_KEY=right_key)


@pytest.mark.parametrize("way", ["migrate", pytest.param("restore", marks=pytest.mark.slow)])
def test_stored_second_factors_are_encrypted_with_the_right_key(server, way):
    if way == "migrate":
        RELEASE.load_database(server)
        server.manage("migrate")
    else:
        (server.folder / "secret-key").write_text("the key before the restore")
        server.manage("restore", RELEASE.folder / "backup.jsonl.gz")
    before = [
        row["data"] for row in tables_in(RELEASE.folder / "backup.jsonl.gz")["mfa.authenticator"]
    ]
    secrets = sorted(data.get("secret") or data["seed"] for data in before)
    assert SECRET in secrets
    assert len(secrets) > 1
    tables = stored(server)
    assert not [secret for secret in secrets if secret in json.dumps(tables)]
    assert "sessions.session" not in tables
    program = (
        "from allauth.mfa.models import Authenticator; from allauth.mfa.utils import decrypt\n"
        "for factor in Authenticator.objects.all():\n"
        "    print(decrypt(factor.data.get('secret') or factor.data['seed']))"
    )
    opened = server.manage("shell", "--no-imports", "--command", program).stdout
    assert sorted(opened.split()) == secrets


@pytest.mark.parametrize("is_upgraded", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_lost_key_is_replaced_only_after_saying_what_that_ends(server, is_upgraded):
    RELEASE.load_database(server)
    if is_upgraded:
        server.manage("migrate")
    file = server.folder / "secret-key"
    lost_key = file.read_text()
    file.unlink()

    forecast = server.manage("reset-secret-key", check=False)
    assert "Nothing was changed" in forecast.stderr
    assert "Everyone signs in again" in forecast.stdout
    assert "Add them again" in forecast.stdout
    assert ("sign in without one" in forecast.stdout) == is_upgraded
    assert not file.exists()

    assert server.manage("reset-secret-key", "--yes").stdout.startswith(forecast.stdout)
    tables = stored(server)
    assert tables["shortener.webhook"] == []
    assert bool(tables["mfa.authenticator"]) != is_upgraded
    assert server.manage("migrate", check=False, PLAINLINK_SECRET_KEY=lost_key).returncode == 1
    with server:
        assert server.visit("plain").status == 302


def test_sqlite_files_keep_no_deleted_copy_of_a_second_factor(tmp_path):
    server = PreloadedServer(tmp_path, **ADDRESS)
    RELEASE.load_database(server)
    # The open connection stands for an old node, and keeps SQLite from removing its log.
    with closing(sqlite3.connect(tmp_path / "plainlink.sqlite3")) as node:
        node.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA secure_delete=OFF; "
            "CREATE TABLE former AS SELECT data FROM mfa_authenticator, auth_permission; "
            "DROP TABLE former"
        )
        server.manage("migrate")
        for file in tmp_path.glob("plainlink.sqlite3*"):
            assert SECRET.encode() not in file.read_bytes(), file.name
