from shortener.moderation.ratelimits import prune_rate_counts
from shortener.site.background import Job

JOBS = [Job(prune_rate_counts, 60)]
