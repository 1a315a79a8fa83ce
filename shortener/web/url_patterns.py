"""Adds a decorator to views that a library defines."""

from collections.abc import Callable, Iterable
from typing import Any

from django.urls import URLPattern, URLResolver


def decorate_views(
    patterns: Iterable[URLPattern | URLResolver], decorator: Callable[[Any], Any]
) -> None:
    """Wrap every view of a library's routes, in place."""
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            decorate_views(pattern.url_patterns, decorator)
        else:
            pattern.callback = decorator(pattern.callback)
