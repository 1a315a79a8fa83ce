"""The JSON API. Every error is a `Refusal`, which the middleware turns into a problem document."""

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

from shortener.api import expand, links, reports
from shortener.links.refusals import Refusal
from shortener.site.errors import refused

api = NinjaAPI(title="Plainlink API", version="1", urls_namespace="api", docs_url=None)
for module in (links, expand, reports):
    api.add_router("", module.router)


@api.exception_handler(ValidationError)
def invalid_request(request: HttpRequest, error: ValidationError) -> HttpResponse:
    first = error.errors[0]
    field = ".".join(str(part) for part in first["loc"][2:] or first["loc"][1:])
    return refused(request, Refusal("invalid-request", f"{field}: {first['msg']}.", field=field))


@api.exception_handler(HttpError)
def unreadable_request(request: HttpRequest, error: HttpError) -> HttpResponse:
    message = _("The request's body is not valid JSON.")
    return refused(request, Refusal("bad-request", message, status=error.status_code))
