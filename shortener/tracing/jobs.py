from shortener.core.background_job import Job
from shortener.links.models import Trace
from shortener.tracing.browser_visits import open_due_links
from shortener.tracing.rechecks import trace_due_links
from shortener.tracing.schedule import hasten_busy_links


def prune_traces() -> None:
    """A link that can be restored keeps its trace, so that it comes back with what was found."""
    Trace.objects.filter(link__deleted_at__isnull=False, link__restorable=False).delete()


JOBS = [
    Job(prune_traces, 24 * 3600),
    Job(trace_due_links, 1, timeout_seconds=60),
    Job(open_due_links, 1),
    Job(hasten_busy_links, 600),
]
