from shortener.core.background_job import Job
from shortener.mail.delivery import give_up_old_mail, send_queued_mail

JOBS = [Job(send_queued_mail, 2), Job(give_up_old_mail, 600)]
