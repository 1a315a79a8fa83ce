"""The part of the Django settings that concerns accounts."""

AUTH_USER_MODEL = "shortener.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
ACCOUNT_APPS = ["allauth", "allauth.account", "allauth.mfa"]
ACCOUNT_MIDDLEWARE = ["allauth.account.middleware.AccountMiddleware"]
LOGIN_URL = "admin:login"
