from shortener.core.background_job import Job
from shortener.moderation.appeal_answers import mail_appeal_answers
from shortener.moderation.feed_drafts import forecast_feeds
from shortener.moderation.feeds import refresh_feeds
from shortener.moderation.mail import mail_moderators
from shortener.screening.ratelimits import prune_rate_counts

JOBS = [
    Job(prune_rate_counts, 60),
    Job(refresh_feeds, 2),
    Job(forecast_feeds, 2),
    Job(mail_moderators, 5),
    Job(mail_appeal_answers, 30),
]
