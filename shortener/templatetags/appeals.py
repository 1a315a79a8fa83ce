from django import template

from shortener.moderation.appeal_answers import appeal_answer

register = template.Library()
register.filter(appeal_answer)
