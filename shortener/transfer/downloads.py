"""What the pages that read or make a whole file share."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from shortener.core.concurrency import Semaphore, release_connection

# A sheet of 5,000 rows takes tens of megabytes, so a worker handles one at a time.
_large_jobs = Semaphore(at_once=1, waiting=8)


@contextmanager
def large_job() -> Iterator[None]:
    release_connection()
    with _large_jobs.hold():
        yield


def attachment(content: bytes, name: str, content_type: str) -> HttpResponse:
    headers = {"Content-Disposition": str(content_disposition_header(True, name))}
    return HttpResponse(content, content_type=content_type, headers=headers)
