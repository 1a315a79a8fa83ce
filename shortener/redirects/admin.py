from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from shortener.links.models import Link
from shortener.redirects.statistics import click_statistics


def statistics_html(link: Link) -> SafeString:
    return render_to_string("redirects/statistics.html", {"statistics": click_statistics(link)})
