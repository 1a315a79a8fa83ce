"""A link's click statistics as HTML, for its page in the admin."""

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from shortener.clicks.statistics import click_statistics
from shortener.links.models import Link


def statistics_html(link: Link) -> SafeString:
    return render_to_string("clicks/statistics.html", {"statistics": click_statistics(link)})
