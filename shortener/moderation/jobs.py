from shortener.moderation.feeds import refresh_feeds
from shortener.moderation.mail import mail_moderators
from shortener.moderation.ratelimits import prune_rate_counts
from shortener.site.background import Job

JOBS = [Job(prune_rate_counts, 60), Job(refresh_feeds, 2), Job(mail_moderators, 5)]
