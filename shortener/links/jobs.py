from shortener.core.background_job import Job
from shortener.links.changelog import prune_changes

JOBS = [Job(prune_changes, 3600)]
