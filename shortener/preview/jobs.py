from shortener.preview.rechecks import trace_due_links
from shortener.preview.schedule import hasten_busy_links
from shortener.site.background import Job

JOBS = [Job(trace_due_links, 1), Job(hasten_busy_links, 600)]
