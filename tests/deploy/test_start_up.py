import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest

from shortener.database.configuration import from_url
from tests.drills.pgbouncer import PgBouncer
from tests.support.ports import free_port
from tests.support.server import Server


def start_together(folder, url):
    nodes = [Server(folder, DATABASE_URL=url) for _n in range(3)]
    with ExitStack() as running:
        with ThreadPoolExecutor(len(nodes)) as threads:
            list(threads.map(running.enter_context, nodes))
        slug = nodes[0].shorten("https://example.org/")
        assert [node.visit(slug).status for node in nodes] == [302] * 3


@pytest.mark.slow
def test_nodes_that_start_together_migrate_once(new_server, tmp_path):
    start_together(tmp_path, new_server().environment["DATABASE_URL"])


@pytest.mark.slow
def test_nodes_migrate_together_through_pgbouncer(cluster, new_database, program, tmp_path):
    program("pgbouncer")
    url = new_database()
    with PgBouncer(cluster, pool_size=4) as bouncer:
        start_together(tmp_path, bouncer.url(url.rpartition("/")[2]))


@pytest.mark.slow
def test_failed_migration_leaves_nothing_behind_and_can_be_run_again(new_database, tmp_path):
    url = new_database()
    server = Server(tmp_path, DATABASE_URL=url)
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE TABLE shortener_link (id int)")
        assert server.manage("migrate", check=False).returncode == 1
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE tablename ~ 'shortener'")
        assert tables.fetchall() == [("shortener_link",)]
        connection.execute("DROP TABLE shortener_link")
    assert server.manage("shorten", "example.org").stdout.startswith(server.url)


@pytest.mark.slow
def test_command_sets_up_a_new_database_once(new_server):
    server = new_server()
    first, second = (server.manage("shorten", "example.org") for _n in range(2))
    assert (first.stderr, second.stderr) == ("Setting up a new database.\n", "")
    assert first.stdout.startswith(server.url)


def test_taken_port_stops_serve_with_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        bind = f"127.0.0.1:{taken.getsockname()[1]}"
        done = Server(tmp_path).manage("serve", f"--bind={bind}", check=False)
    [line] = (done.stdout + done.stderr).splitlines()
    assert done.returncode == 1
    assert f"Cannot listen on {bind}: Address already in use" in line


def test_unreachable_database_stops_serve_with_one_line(cluster, tmp_path):
    cluster.create_database("present")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for url, reason in [
            (f"postgresql://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/x", "refused"),
            (cluster.url("absent"), '"absent" does not exist'),
            (f"sqlite:///{tmp_path}/absent/links.sqlite3", "absent"),
        ]:
            server = Server(tmp_path, DATABASE_URL=url)
            done = server.manage("serve", f"--bind=127.0.0.1:{free_port()}", check=False)
            [line] = (done.stdout + done.stderr).splitlines()
            assert done.returncode == 1
            assert reason in line
            assert "hunter2" not in line


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("postgresql://u:p%40%2C@a:5433/d", {"USER": "u", "PASSWORD": "p@,", "PORT": "5433"}),
        ("postgres://a,b:6432/d", {"HOST": "a,b", "PORT": ",6432", "NAME": "d"}),
        ("postgresql://[2001:db8::1]:1,b:2/d", {"HOST": "2001:db8::1,b", "PORT": "1,2"}),
        ("postgresql://%2Frun%2Fpostgresql/d", {"HOST": "/run/postgresql"}),
        ("postgresql:///d?host=a,b&password=007", {"HOST": "a,b", "PASSWORD": "007"}),
        ("postgresql://links@a", {"NAME": "links"}),
        ("postgresql://?service=links", {"NAME": "", "service": "links"}),
        ("host=a,b dbname='my links'", {"NAME": "my links", "target_session_attrs": "read-write"}),
        ("postgresql://a,b/d?target_session_attrs=primary", {"target_session_attrs": "primary"}),
        ("postgresql://a/d?sslmode=verify-full", {"sslmode": "verify-full"}),
    ],
)
def test_database_url_means_what_it_means_to_libpq(text, expected, monkeypatch):
    monkeypatch.delenv("PGDATABASE", raising=False)
    config = from_url(text)
    assert {key: (config | config["OPTIONS"])[key] for key in expected} == expected


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://u:hunter%2@a/d",
        "postgresql://u:hunter@[::1/d",
        "postgresql://u:hunter@a/d?colour=red",
        "password=a hunter",
        "mysql://u:hunter@a/d",
    ],
)
def test_wrong_database_url_is_refused_without_its_password(text):
    with pytest.raises(ValueError, match=r"\w \w") as refusal:
        from_url(text)
    assert "hunter" not in str(refusal.value)


def test_deployment_check_is_clean_behind_https(tmp_path):
    server = Server(tmp_path, PLAINLINK_URL="https://short.example")
    assert "no issues" in server.manage("check", "--deploy", "--fail-level=WARNING").stdout
