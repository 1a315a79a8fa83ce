from shortener.core.background_job import Job
from shortener.webhooks.delivery import give_up_old_webhook_messages, send_webhook_messages
from shortener.webhooks.queueing import queue_webhook_messages

JOBS = [
    Job(queue_webhook_messages, 1),
    Job(send_webhook_messages, 1, timeout_seconds=60),
    Job(give_up_old_webhook_messages, 600),
]
