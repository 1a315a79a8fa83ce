from django import template

from shortener.links.pages.expiry_fields import expiry_zone

register = template.Library()
register.filter(expiry_zone)
