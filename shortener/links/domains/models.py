from django.db import models

# The main domain comes from `PLAINLINK_URL` and has no row. Links and names on it hold this.
MAIN = ""


class Creators(models.TextChoices):
    MEMBERS = "members", "All members"
    GROUPS = "groups", "Only the members of the chosen groups"
    ANYONE = "anyone", "Anyone, also without an account"


class Domain(models.Model):
    """Add and remove one with `links/domains/changes.py`, which also tells the workers."""

    # In lower-case ASCII, without a port or a final dot.
    host = models.CharField(max_length=253, unique=True, editable=False)
    # What its short links start with, such as https://go.example.org.
    address = models.TextField()
    home_url = models.TextField("home address", blank=True)
    creators = models.CharField(
        "who may make links", max_length=10, choices=Creators, default=Creators.MEMBERS
    )
    groups = models.ManyToManyField("auth.Group", blank=True, related_name="+")

    class Meta:
        ordering = ["host"]

    def __str__(self) -> str:
        return self.host
