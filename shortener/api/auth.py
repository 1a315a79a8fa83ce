"""Finds out who calls the JSON API, from the bearer token."""

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja.security import HttpBearer

from shortener.accounts.tokens import token_holder
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor

# Marks a call in the OpenAPI document (see `documentation.complete`).
NEEDS_TOKEN = {"x-needs-token": True}


class Token(HttpBearer):
    """A caller without a token is anonymous. A wrong token is refused, so a typo is noticed."""

    def __call__(self, request: HttpRequest) -> Actor:
        header = request.headers.get("Authorization")
        if header is None:
            return Actor.visitor(request)
        scheme, _space, token = header.strip().partition(" ")
        return self.authenticate(request, token.strip() if scheme.lower() == "bearer" else "")

    def authenticate(self, request: HttpRequest, token: str) -> Actor:
        user = token_holder(token)
        if user is None:
            message = _("The token is wrong or revoked. Send it as “Authorization: Bearer TOKEN”.")
            raise Refusal("invalid-token", message, status=401)
        return Actor(user, Actor.visitor(request).address)


def caller(request: HttpRequest) -> Actor:
    """Who is calling. Cookies never count, so the API needs no CSRF token."""
    return getattr(request, "auth", None) or Token()(request)


def token_required() -> Refusal:
    message = _("This call needs a token. Send it as “Authorization: Bearer TOKEN”.")
    return Refusal("token-required", message, status=401)
