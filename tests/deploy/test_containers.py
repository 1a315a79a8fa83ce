"""What compose.yaml would run, run here without containers."""

import gzip
import os
import shutil
import subprocess
import sys
import time

import psycopg
import pytest
import yaml

from tests.support import postgres
from tests.support.server import ROOT, PreloadedServer

PASSWORD = "it's @ 100%"
HBA = "local all all trust\nhost all all all scram-sha-256\n"


@pytest.fixture
def services(program, tmp_path):
    """The services as Compose reads them beside a `.env` with these further settings."""
    folder = shutil.copytree(ROOT / "deploy/container", tmp_path / "deploy/container")

    def read(**settings):
        settings["POSTGRES_PASSWORD"] = PASSWORD
        (folder / ".env").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        command, bare = [program("docker-compose"), "config"], {"PATH": os.environ["PATH"]}
        return yaml.safe_load(subprocess.check_output(command, cwd=folder, env=bare))["services"]

    return read


def test_settings_in_env_win(services):
    own = {"DATABASE_URL": "postgresql://db.example/a", "PLAINLINK_TRUSTED_PROXIES": "10.0.0.1"}
    read = services(**own)
    for name in ("plainlink", "backup"):
        assert own.items() <= read[name]["environment"].items()


@pytest.mark.slow
@pytest.mark.parametrize("has_tables", [False, True], ids=["new volume", "existing volume"])
def test_plainlink_owns_its_tables_and_cannot_become_superuser(services, tmp_path, has_tables):
    if not postgres.programs():
        pytest.skip("PostgreSQL's programs were not found.")
    read = services()
    with postgres.Cluster(fsync="off") as cluster:
        as_superuser = cluster.create_database("plainlink")
        with psycopg.connect(as_superuser) as superuser:
            superuser.execute(psycopg.sql.SQL("ALTER ROLE plainlink PASSWORD {}").format(PASSWORD))
        if has_tables:
            old = PreloadedServer(tmp_path, DATABASE_URL=as_superuser)
            old.manage("migrate")
            old.manage("shorten", "https://example.org/", "--slug", "kept")
        # The image trusts the socket, and asks other containers for a password.
        (cluster.data / "pg_hba.conf").write_text(HBA)
        cluster.run("pg_ctl", "reload")

        psql, *options, script = read["database-setup"]["entrypoint"]
        command = [postgres.programs() / psql, *options, ROOT / f"deploy/container{script}"]
        socket = {"PGHOST": str(cluster.folder), "PGPORT": str(cluster.port)}
        for _ in range(2):
            subprocess.run(command, env=read["database-setup"]["environment"] | socket, check=True)

        settings = read["plainlink"]["environment"]
        url = settings["DATABASE_URL"].replace("@database", f"@127.0.0.1:{cluster.port}")
        node = PreloadedServer(tmp_path, DATABASE_URL=url, PGPASSWORD=settings["PGPASSWORD"])
        node.manage("migrate")
        node.manage("shorten", "https://example.org/", "--slug", "fresh")
        node.manage("backup", tmp_path / "all.gz")
        node.manage("restore", "--replace", tmp_path / "all.gz")
        with psycopg.connect(url, password=PASSWORD) as connection:
            slugs = {slug for [slug] in connection.execute("SELECT slug FROM shortener_link")}
            assert slugs == ({"kept", "fresh"} if has_tables else {"fresh"})
            assert connection.execute("SHOW is_superuser").fetchone() == ("off",)
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            psycopg.connect(as_superuser, password=PASSWORD)


@pytest.mark.slow
def test_backup_is_made_once_a_day_and_replaces_last_weeks(services, new_server, tmp_path):
    programs, backups = tmp_path / "bin", tmp_path / "backups"
    programs.mkdir()
    backups.mkdir()
    # A `sleep` that fails ends the loop after one round.
    manage = f'exec "{sys.executable}" "{ROOT}/manage.py" "$@"'
    for name, text in {"plainlink": manage, "sleep": "exit 1", "date": "echo Mon"}.items():
        (programs / name).write_text(f"#!/bin/sh\n{text}\n")
        (programs / name).chmod(0o755)
    command = [part.replace("$$", "$") for part in services()["backup"]["entrypoint"]]
    environment = new_server(migrated=True).environment | {"PATH": f"{programs}:{os.defpath}"}
    file = backups / "Mon.jsonl.gz"

    def one_round():
        subprocess.run(command, cwd=backups, env=environment)
        return file.stat().st_mtime

    first = one_round()
    assert b"secret_key" in gzip.decompress(file.read_bytes())
    assert one_round() == first
    os.utime(file, (time.time() - 7 * 86400,) * 2)
    assert one_round() > first
