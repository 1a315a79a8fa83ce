from django.http import HttpRequest

from shortener.accounts.actors import Actor


def caller(request: HttpRequest) -> Actor:
    """Who is calling. Cookies never count, so the API needs no CSRF token."""
    return Actor.visitor(request)
