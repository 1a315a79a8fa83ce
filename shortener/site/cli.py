"""The `plainlink` command, which is also `manage.py`."""

import os
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from shortener import __version__


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):
        # Django would print its own.
        print(__version__)
        return
    if sys.argv[1:2] == ["browser"]:
        # Loading the settings would make a data folder and a key, which this program must not have.
        from shortener.browser import command

        command.main(sys.argv[2:])
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shortener.site.settings")
    try:
        # Load the settings now. Django would hide an error in them and fail later, less clearly.
        settings.INSTALLED_APPS  # noqa: B018
    except ImproperlyConfigured as error:
        sys.exit(f"Plainlink cannot start. {error}")
    execute_from_command_line()
