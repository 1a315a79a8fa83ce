from collections.abc import Callable

from allauth.account.internal.flows.reauthentication import STATE_SESSION_KEY
from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]


def drop_suspended_request(get_response: View) -> View:
    """Delete the request that allauth saves in the session while it asks for the password again.

    The saved request holds the member's IP address and browser, which we never store. The price
    is that the member has to send the form once more.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        saved = request.session.get(STATE_SESSION_KEY) if request.session.modified else None
        # Under the same key allauth may save a callback, which holds no request. Keep only that,
        # so that the request is still deleted if allauth changes how it saves one.
        if saved and set(saved) != {"callback", "state"}:
            del request.session[STATE_SESSION_KEY]
        return response

    return middleware
