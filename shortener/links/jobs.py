from shortener.core.background_job import Job
from shortener.links.changelog import prune_changes
from shortener.links.judging.rejudging import rejudge_links

JOBS = [Job(prune_changes, 3600), Job(rejudge_links, 600)]
