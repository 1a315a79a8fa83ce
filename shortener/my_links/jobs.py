from shortener.core.background_job import Job
from shortener.my_links.notices import mail_notices

JOBS = [Job(mail_notices, 120)]
