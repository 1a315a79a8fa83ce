from django.conf import settings
from django.urls import path, re_path

from shortener.links.pages import qr, views

# The form is always at /-/new, and pages link to it there once / leads elsewhere.
urlpatterns = [
    path("", views.home, name=None if settings.PLAINLINK_HOME_URL else "shorten"),
    path("-/new", views.shorten, name="shorten" if settings.PLAINLINK_HOME_URL else None),
    # On another short domain, / leads to that domain's home address, and this to the form.
    path("-/", views.shorten, name="shorten-anywhere"),
    path("-/created/<token>", views.created, name="created"),
    path("-/bookmarklet", views.bookmarklet, name="bookmarklet"),
    re_path(r"^-/qr/(?P<slug>.+)\.(?P<kind>svg|png)\Z", qr.qr_code, name="qr"),
]
