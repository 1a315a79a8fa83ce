from datetime import datetime, timedelta

from django import template
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.utils import timezone
from django.utils.translation import gettext as _

register = template.Library()


@register.filter
def age(moment: datetime) -> str:
    """Like `naturaltime`, but without seconds, because a preview is repeated for a minute."""
    if timezone.now() - moment < timedelta(minutes=1):
        return _("a moment ago")
    return str(naturaltime(moment))
