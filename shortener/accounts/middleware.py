from collections.abc import Callable

from allauth.account.internal.flows.reauthentication import STATE_SESSION_KEY
from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]


def drop_suspended_request(get_response: View) -> View:
    """While allauth asks for the password again, it keeps the whole request in the session.

    That includes the address and the browser, so the member sends the form once more instead.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.session.modified and "request" in request.session.get(STATE_SESSION_KEY, {}):
            del request.session[STATE_SESSION_KEY]
        return response

    return middleware
