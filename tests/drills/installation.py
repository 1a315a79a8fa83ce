"""nginx, two nodes, PgBouncer, and PostgreSQL with a synchronous standby, all on loopback."""

import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.drills.nginx import HOST, Nginx
from tests.drills.pgbouncer import PgBouncer
from tests.support.postgres import Cluster
from tests.support.server import Server
from tests.support.waiting import eventually

DATABASE = "links"
DISK_SIZE = "256m"
POSTGRES = {"max_wal_size": "64MB", "min_wal_size": "32MB", "wal_retrieve_retry_interval": "200ms"}


class Standby(Cluster):
    def __init__(self, primary):
        super().__init__(**POSTGRES)
        self.primary = primary

    def __enter__(self):
        self.run("pg_basebackup", "-d", self.primary.url(), "-R", "--checkpoint=fast")
        self.start()
        return self


@contextmanager
def on_small_disk(cluster):
    """Run a cluster whose data, and nothing else, is on a file system of its own."""
    owner = cluster.folder.stat()
    cluster.data.mkdir()
    options = f"size={DISK_SIZE},mode=700,uid={owner.st_uid},gid={owner.st_gid}"
    try:
        subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", cluster.data], check=True)
        try:
            yield cluster.__enter__()
        finally:
            if is_running(cluster):
                cluster.stop("immediate")
            subprocess.run(["umount", "--lazy", cluster.data], check=True)
    finally:
        cluster.__exit__()


def is_running(cluster):
    return (cluster.data / "postmaster.pid").exists()


class Installation:
    """The first node goes through PgBouncer. The second has both servers in its DATABASE_URL."""

    def __init__(self, *, small_disks):
        self.place = on_small_disk if small_disks else lambda cluster: cluster

    def __enter__(self):
        with ExitStack() as stack:
            enter = stack.enter_context
            self.primary = enter(self.place(Cluster(**POSTGRES)))
            self.primary.create_database(DATABASE)
            self.standby = enter(self.place(Standby(self.primary)))
            self.query("ALTER SYSTEM SET synchronous_standby_names = '*'")
            self.query("SELECT pg_reload_conf()")
            states = "SELECT sync_state FROM pg_stat_replication"
            eventually(lambda: self.query(states) == [("sync",)])
            self.bouncer = enter(PgBouncer(self.primary))
            # The standby comes first, to show that it is passed over.
            hosts = f"127.0.0.1:{self.standby.port},127.0.0.1:{self.primary.port}"
            self.nodes = [
                enter(self._node(enter(TemporaryDirectory(prefix="plainlink-node-")), url))
                for url in (
                    self.bouncer.url(DATABASE),
                    f"postgresql://plainlink@{hosts}/{DATABASE}",
                )
            ]
            self.front = enter(Nginx([node.port for node in self.nodes]))
            self.stack = stack.pop_all()
        return self

    def __exit__(self, *exception):
        self.stack.close()

    def _node(self, folder, url):
        return Server(
            Path(folder),
            workers=2,
            DATABASE_URL=url,
            PLAINLINK_URL=f"https://{HOST}",
            PLAINLINK_SECRET_KEY="drill",
            PLAINLINK_TRUSTED_PROXIES="127.0.0.1",
        )

    def query(self, sql):
        return query(self.primary.url(DATABASE), sql)


def query(url, sql):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else []
