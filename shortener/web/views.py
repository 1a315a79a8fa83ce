"""What code that wraps views shares."""

from collections.abc import Callable, Iterable

from django.http import HttpResponse
from django.urls import URLPattern, URLResolver

View = Callable[..., HttpResponse]


def decorate_views(
    patterns: Iterable[URLPattern | URLResolver], decorator: Callable[[View], View]
) -> None:
    """Wrap every view of a library's routes, in place."""
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            decorate_views(pattern.url_patterns, decorator)
        else:
            pattern.callback = decorator(pattern.callback)
