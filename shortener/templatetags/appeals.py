from django import template

from shortener.links.audit import appeal_refused_at

register = template.Library()
register.filter(appeal_refused_at)
