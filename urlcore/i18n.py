"""Translation that also works in a program that never configured Django."""

from django.apps import apps
from django.utils import translation


def gettext(message: str) -> str:
    return translation.gettext(message) if apps.ready else message


def ngettext(singular: str, plural: str, number: int) -> str:
    if apps.ready:
        return translation.ngettext(singular, plural, number)
    return singular if number == 1 else plural


def gettext_noop(message: str) -> str:
    """Mark a message for the catalogue. The code that uses it translates it later."""
    return message
