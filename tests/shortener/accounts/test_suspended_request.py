import pytest
from allauth.account.internal.flows.reauthentication import STATE_SESSION_KEY, suspend_request
from django.contrib.sessions.backends.signed_cookies import SessionStore
from django.http import HttpResponse

from shortener.accounts.middleware import drop_suspended_request


def session_after(view, rf):
    request = rf.post("/-/account/", {"name": "value"})
    request.session = SessionStore()
    drop_suspended_request(view)(request)
    return dict(request.session)


def test_request_that_waits_for_the_password_is_not_kept(rf):
    assert session_after(lambda request: suspend_request(request, "/"), rf) == {}


@pytest.mark.parametrize(
    ("saved", "is_kept"),
    [({"callback": "a.b", "state": {}}, True), ({"renamed_request": "127.0.0.1"}, False)],
)
def test_only_a_callback_is_kept_whatever_else_allauth_saves(rf, saved, is_kept):
    def view(request):
        request.session[STATE_SESSION_KEY] = saved
        return HttpResponse()

    assert (STATE_SESSION_KEY in session_after(view, rf)) == is_kept
