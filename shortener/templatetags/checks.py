from django import template

from shortener.links.last_check import last_check
from shortener.tracing.health import is_about_to_be_checked, obstacle_to_checking

register = template.Library()
register.filter(last_check)
register.filter(is_about_to_be_checked)
register.filter(obstacle_to_checking)
