"""A real PgBouncer in transaction mode, in front of a throw-away cluster."""

import signal

from tests.drills.processes import is_listening, system_program
from tests.support.leftovers import ProcessGroup, kill_group
from tests.support.ports import free_port
from tests.support.waiting import eventually


class PgBouncer:
    def __init__(self, cluster, pool_size=20):
        self.cluster = cluster
        self.pool_size = pool_size
        self.port = free_port()
        self.file = cluster.folder / "pgbouncer.ini"

    def __enter__(self):
        self._configure(self.cluster)
        command = [system_program("pgbouncer"), "--quiet", self.file]
        self.process = ProcessGroup(command, **self.cluster.as_owner)
        eventually(lambda: is_listening(self.port))
        return self

    def __exit__(self, *exception):
        kill_group(self.process)

    def url(self, database):
        return f"postgresql://plainlink@127.0.0.1:{self.port}/{database}"

    def point_at(self, cluster):
        self._configure(cluster)
        self.process.send_signal(signal.SIGHUP)

    def _configure(self, cluster):
        self.file.write_text(
            f"""[databases]
* = host=127.0.0.1 port={cluster.port} user=plainlink
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {self.port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = {self.pool_size}
server_login_retry = 1
query_wait_timeout = 5
"""
        )
