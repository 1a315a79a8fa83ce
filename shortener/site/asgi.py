"""The application that gunicorn serves."""

import os

import django
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shortener.site.settings")
django.setup()

from shortener.redirects.lane import FastLane  # noqa: E402
from shortener.site.metrics import Publisher, TimedPages  # noqa: E402
from shortener.site.page_threads import PageThreads  # noqa: E402
from shortener.site.request_limits import RequestLimits  # noqa: E402
from shortener.site.secret_key.start_up import checking_key_first  # noqa: E402
from shortener.web.gateway import Gateway  # noqa: E402

pages = TimedPages(PageThreads())
lane = FastLane(pages)
measured = Publisher(lane, pages) if settings.PLAINLINK_METRICS_TOKEN else lane
application = Gateway(RequestLimits(checking_key_first(measured)))
