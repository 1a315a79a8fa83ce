from django.db import models


class ManageKey(models.Model):
    """The secret in a manage link. The row outlives a claim, so that no second one is issued."""

    link = models.OneToOneField(
        "shortener.Link", models.CASCADE, primary_key=True, related_name="manage_key"
    )
    digest = models.CharField(max_length=64, unique=True, null=True)  # noqa: DJ001

    def __str__(self) -> str:
        return str(self.pk)
