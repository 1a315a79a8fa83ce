"""The `plainlink` command, which is also `manage.py`."""

import os
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shortener.site.settings")
    try:
        # Load the settings now. Django would hide an error in them and fail later, less clearly.
        settings.INSTALLED_APPS  # noqa: B018
    except ImproperlyConfigured as error:
        sys.exit(f"Plainlink cannot start. {error}")
    execute_from_command_line()
