from shortener.links.changelog import prune_changes
from shortener.site.background import Job

JOBS = [Job(prune_changes, 3600)]
