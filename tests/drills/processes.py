import subprocess


def workers_of(server):
    """The process ids of a node's gunicorn workers."""
    listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
    rows = [line.split(None, 2) for line in listing.splitlines()]
    master = str(server.process.pid)
    return [int(pid) for pid, parent, args in rows if parent == master and "site.server" in args]
