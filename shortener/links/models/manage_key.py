from django.db import models


class ManageKey(models.Model):
    """The hash of a manage link's secret. After a claim it is None, and no new one is issued."""

    link = models.OneToOneField(
        "shortener.Link", models.CASCADE, primary_key=True, related_name="manage_key"
    )
    digest = models.CharField(max_length=64, unique=True, null=True)  # noqa: DJ001

    def __str__(self) -> str:
        return str(self.pk)
