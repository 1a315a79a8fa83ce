from datetime import timedelta

from django.utils import timezone

from shortener.clicks.models import ClickWriter
from shortener.core.background_job import Job
from shortener.redirects.spool import store_spooled_clicks

RECEIPTS_KEPT_FOR = timedelta(days=30)


def prune_click_writers() -> None:
    ClickWriter.objects.filter(day__lt=timezone.localdate() - RECEIPTS_KEPT_FOR).delete()


JOBS = [Job(store_spooled_clicks, 1), Job(prune_click_writers, 24 * 3600)]
