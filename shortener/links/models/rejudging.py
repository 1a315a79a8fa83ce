from django.db import models


class Rejudging(models.Model):
    """One row: how far the background process has got in applying today's checks to all links."""

    # A hash of the checks and of the settings that they depend on.
    checks = models.CharField(max_length=32)
    # Links up to this id are done. None once all are.
    done_up_to = models.BigIntegerField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.checks
