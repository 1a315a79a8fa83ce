from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    suspended_at = models.DateTimeField(null=True, blank=True, editable=False)
