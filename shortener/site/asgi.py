"""The application that gunicorn serves."""

import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shortener.site.settings")
django_application = get_asgi_application()

from shortener.redirects.lane import FastLane  # noqa: E402
from shortener.site.gateway import Gateway  # noqa: E402

lane = FastLane(django_application)
application = Gateway(lane)
