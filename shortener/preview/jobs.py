from shortener.core.background_job import Job
from shortener.preview.pictures import prune_pictures

JOBS = [Job(prune_pictures, 3600)]
