"""The part of the Django settings that concerns accounts."""

AUTH_USER_MODEL = "shortener.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
ACCOUNT_APPS: list[str] = []
ACCOUNT_MIDDLEWARE: list[str] = []
LOGIN_URL = "admin:login"
