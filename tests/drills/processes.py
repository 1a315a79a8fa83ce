import os
import shutil
import socket
import subprocess


def system_program(name):
    """Debian keeps servers in /usr/sbin, which is not on an ordinary user's PATH."""
    return shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def workers_of(server):
    """The process ids of a node's gunicorn workers."""
    return children_of(server, "site.server")


def children_of(server, module):
    listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
    rows = [line.split(None, 2) for line in listing.splitlines()]
    master = str(server.process.pid)
    return [int(pid) for pid, parent, args in rows if parent == master and module in args]
