from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def account_settings() -> dict[str, object]:
    """What the sign-in and account pages, allauth's among them, need to know of the settings."""
    return {"signup": settings.PLAINLINK_SIGNUP, "sends_mail": settings.PLAINLINK_SENDS_MAIL}
