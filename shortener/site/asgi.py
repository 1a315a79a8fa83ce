"""The application that gunicorn serves."""

import os

from django.conf import settings
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shortener.site.settings")
django_application = get_asgi_application()

from shortener.core.gateway import Gateway  # noqa: E402
from shortener.redirects.lane import FastLane  # noqa: E402
from shortener.site.metrics import Publisher, TimedPages  # noqa: E402

pages = TimedPages(django_application)
lane = FastLane(pages)
application = Gateway(Publisher(lane, pages) if settings.PLAINLINK_METRICS_TOKEN else lane)
