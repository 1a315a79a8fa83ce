from django.db import models


class SecretKeyRecord(models.Model):
    """Recognises the database's secret key without revealing it. There is one row."""

    fingerprint = models.CharField(max_length=64)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.fingerprint
