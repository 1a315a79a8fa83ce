"""The `Idempotency-Key` header: a call that is sent again gets the first one's response."""

import hashlib
import json
import re
from functools import partial, wraps

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from shortener.api.auth import caller
from shortener.core.refusals import Refusal
from shortener.forms.once import carry_out, earlier_result
from shortener.forms.store import REPEAT_MINUTES, EncryptedEntry
from shortener.web.views import View

# What identifies the call, and its response's status, content type and body.
Result = tuple[object, int, str, bytes]

KEY = re.compile(r"[ -~]{1,255}")
PARAMETER = {
    "in": "header",
    "name": "Idempotency-Key",
    "required": False,
    "schema": {
        "type": "string",
        "pattern": f"^{KEY.pattern}$",
        "description": "A header with a random value, such as a UUID. The same call with the same "
        f"key gets the first one's answer for {REPEAT_MINUTES} minutes, and is not carried out "
        "again. Without a token, that answer lacks `manage_url`.",
    },
}


def takes_key(method: str, route: str) -> bool:
    # Checking an address or a message changes nothing, and we promise to keep neither.
    only_checks = route.endswith(("/expand", "/check"))
    return method.upper() in ("POST", "PATCH", "DELETE") and not only_checks


def once_for_each_key(view: View) -> View:
    @wraps(view)
    def wrapper(request: HttpRequest, **parameters: str) -> HttpResponse:
        key = request.headers.get("Idempotency-Key")
        route = request.resolver_match.route if request.resolver_match else ""
        if key is None or not takes_key(request.method or "", route):
            return view(request, **parameters)
        if not KEY.fullmatch(key):
            message = _("An Idempotency-Key has 1 to 255 printable ASCII characters.")
            raise Refusal("invalid-idempotency-key", message)
        # This refuses a revoked token, which must not fetch an earlier response either.
        by = caller(request)
        entry = EncryptedEntry(request.headers["Authorization"] if by.user else by.address, key)
        content = (request.method, request.get_full_path(), hashlib.sha256(request.body).digest())
        replay = partial(_replay, content)

        def result_of(response: HttpResponse) -> Result | None:
            if response.status_code >= 300:
                return None
            body = response.content if by.user else _without_manage_url(response.content)
            return content, response.status_code, response["Content-Type"], body

        if earlier := earlier_result(entry):
            return replay(earlier)
        return carry_out(entry, partial(view, request, **parameters), result_of, replay)

    return wrapper


def _without_manage_url(body: bytes) -> bytes:
    """Others may share an anonymous caller's IP address and guess the key."""
    document = json.loads(body)
    document.pop("manage_url", None)
    return json.dumps(document).encode()


def _replay(content: object, result: Result) -> HttpResponse:
    first, status, kind, body = result
    if content != first:
        message = _("This Idempotency-Key was used for a different call. Use a new key for each.")
        raise Refusal("idempotency-key-reused", message)
    return HttpResponse(body, kind, status, headers={"Idempotent-Replayed": "true"})
