from django.db import models


class BrowserVisit(models.Model):
    """When the browser opens a link next, and its last picture. `Trace.browser` holds the rest."""

    link = models.OneToOneField(
        "shortener.Link", models.CASCADE, primary_key=True, related_name="browser_visit"
    )
    # None if no visit is wanted. During one, it is the time at which another process may take over.
    due_at = models.DateTimeField(null=True)
    # A report or a moderator asked for the visit that is due, and when one last did.
    is_urgent = models.BooleanField(default=False)
    urged_at = models.DateTimeField(null=True)
    picture = models.BinaryField(default=b"")
    pictured_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["is_urgent", "due_at"],
                name="browser_visit_due",
                condition=models.Q(due_at__isnull=False),
            )
        ]

    def __str__(self) -> str:
        return f"Browser visit to link {self.pk}"
