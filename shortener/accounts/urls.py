from django.urls import URLPattern, URLResolver, include, path

from shortener.accounts import (
    account_pages,
    bulk_page,
    link_page,
    manage_page,
    my_links,
    tokens_page,
)
from shortener.accounts.email_confirmation import confirm_email
from shortener.accounts.email_page import email
from shortener.accounts.monitoring import checks, clicks_page
from shortener.accounts.password_prompt import sends_kept_form
from shortener.accounts.password_reset import ResetPage
from shortener.accounts.setup import first_administrator
from shortener.accounts.signing_in import StaffLogin, guarded
from shortener.web.views import decorate_views

sign_in_patterns: list[URLPattern | URLResolver] = [
    # These three take the place of allauth's pages at the same paths.
    path("-/account/email/", email, name="account_email"),
    path("-/account/confirm-email/<key>/", confirm_email, name="account_confirm_email"),
    path("-/account/password/reset/", ResetPage.as_view(), name="account_reset_password"),
    path("-/account/", include("allauth.account.urls")),
    path("-/account/2fa/", include("allauth.mfa.urls")),
    path("-/account/provider/", include("allauth.socialaccount.urls")),
    path("-/account/", include("allauth.socialaccount.providers.openid_connect.urls")),
    # This takes the place of the admin's own sign-in view, which would not ask for a second factor.
    path("admin/login/", StaffLogin.as_view()),
]
decorate_views(sign_in_patterns, sends_kept_form)
decorate_views(sign_in_patterns, guarded)

urlpatterns = [
    path("-/setup/<token>", first_administrator, name="setup"),
    path("-/manage/<secret>", manage_page.manage, name="manage"),
    path("-/links", my_links.my_links, name="my-links"),
    path("-/links/selected", bulk_page.selected_links, name="selected-links"),
    path("-/links/<int:pk>", link_page.my_link, name="my-link"),
    path("-/links/<int:pk>/restore", link_page.restore_link, name="restore-link"),
    path("-/links/<int:pk>/go-back", link_page.go_back, name="go-back"),
    path("-/links/<int:pk>/check", checks.check_link, name="check-link"),
    path("-/links/clicks", clicks_page.clicks, name="clicks"),
    path("-/account/", account_pages.account, name="account"),
    path("-/account/tokens", tokens_page.tokens, name="tokens"),
    path("-/account/delete", account_pages.delete, name="delete-account"),
    *sign_in_patterns,
]
