"""Run a Python program in a fork of a process that has already imported the libraries."""

import multiprocessing
import os
import runpy
import sys
import threading
from multiprocessing.connection import wait
from pathlib import Path
from subprocess import TimeoutExpired

from tests.support.leftovers import KILL_GROUP, Watchdog

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["tests.support.libraries"])
# Starting a process reads the exit status of all others, and only one thread may read a status.
_reading_status = threading.Lock()


class Fork:
    """Like a `ProcessGroup` of `python -m MODULE ARGUMENTS`. Its output is added to two files."""

    def __init__(self, module, *arguments, cwd, env, stdout, stderr):
        command = [module, *map(str, arguments)]
        self._process = _context.Process(
            target=_run, args=(command, cwd, env, stdout, stderr), daemon=True
        )
        with _reading_status:
            self._process.start()
        self.pid = self._process.pid
        self.watchdog = Watchdog(KILL_GROUP, self.pid)

    def poll(self):
        with _reading_status:
            return self._process.exitcode

    def wait(self, timeout=None):
        if self.poll() is None and not wait([self._process.sentinel], timeout):
            raise TimeoutExpired(self._process.name, timeout)
        return self.poll()

    def terminate(self):
        self._process.terminate()


def _run(command, cwd, env, stdout, stderr):
    os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for descriptor, path in ((1, stdout), (2, stderr)):
        with Path(path).open("ab") as file:
            os.dup2(file.fileno(), descriptor)
    sys.argv = command
    runpy.run_module(command[0], run_name="__main__", alter_sys=True)
