from django.db import models

from shortener.database.compiled import CompiledSelect


class WaveMode(models.TextChoices):
    OPEN = "open", "work at once"
    PREVIEW = "preview", "show the preview first"
    REVIEW = "review", "wait for review"


class Controls(models.Model):
    """One row: what moderators can switch without a restart."""

    mode = models.CharField(max_length=10, choices=WaveMode, default=WaveMode.OPEN)
    switched_at = models.DateTimeField(null=True)
    switched_by_surge = models.BooleanField(default=False)
    surge_limit = models.PositiveIntegerField(null=True)
    # Moderators have been mailed about everything up to this time.
    mailed_until = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.mode

    @classmethod
    def current(cls) -> "Controls":
        stored = _CONTROLS.where("id = 1", [])
        return stored[0] if stored else cls.objects.get_or_create(pk=1)[0]


_CONTROLS = CompiledSelect(Controls)
