"""Plainlink with the trial app. The process kills itself before SQL that matches KILL_BEFORE."""

import os
import re
import signal

from django.db.backends.signals import connection_created
from django.dispatch import receiver

from tests.support.server_settings import *  # noqa: F403
from tests.support.server_settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.upgrades.trial"]


def kill_before(execute, sql, params, many, context):
    if re.search(os.environ["KILL_BEFORE"], f"{sql} {params}"):
        os.kill(os.getpid(), signal.SIGKILL)
    return execute(sql, params, many, context)


@receiver(connection_created)
def watch_statements(connection, **signal):
    if "KILL_BEFORE" in os.environ:
        connection.execute_wrappers.append(kill_before)
