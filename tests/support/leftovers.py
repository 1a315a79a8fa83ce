"""Clean up after a test run that is killed, and so cannot clean up for itself."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

KILL_GROUP = 'kill -s KILL -- "-$1"'


class Watchdog:
    """Runs a shell script if this process ends before it has called `dismiss`.

    The shell waits on a pipe from this process, which the kernel closes even on SIGKILL. It has a
    session of its own, so that a signal to our whole process group does not reach it.
    """

    def __init__(self, script, *arguments):
        self.shell = subprocess.Popen(
            ["sh", "-c", f"read -r dismissed && exit\n{script}", "watchdog", *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def dismiss(self):
        if self.shell.returncode is None:
            self.shell.communicate(b"\n")


class ProcessGroup(subprocess.Popen):
    """A program that, with all its children, cannot outlive the test run."""

    def __init__(self, command, **options):
        super().__init__(command, start_new_session=True, **options)
        self.watchdog = Watchdog(KILL_GROUP, self.pid)

    def __exit__(self, *exception):
        kill_group(self)


def kill_group(process):
    """Kill a process that leads a process group, and whatever is left of its children."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    if hasattr(process, "watchdog"):
        process.watchdog.dismiss()


@contextmanager
def temporary_folder(prefix):
    folder = Path(tempfile.mkdtemp(prefix=prefix))
    watchdog = Watchdog('rm -rf "$1"', folder)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        watchdog.dismiss()
