"""Sums of clicks. No row describes a single visit.

They stand apart from `Link`, without foreign key constraints, so that counting never locks a link.
"""

from django.db import models

MAX_SITES_A_DAY = 50
# Once a link has that many referring sites on one day, further sites are counted together under
# this name.
OTHER_SITES = "*"


class ClickTotal(models.Model):
    link = models.OneToOneField(
        "shortener.Link",
        models.CASCADE,
        primary_key=True,
        db_constraint=False,
        related_name="total",
    )
    clicks = models.BigIntegerField(default=0)
    bot_clicks = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.clicks)


class DailyClicks(models.Model):
    pk = models.CompositePrimaryKey("link_id", "day")
    link = models.ForeignKey(
        "shortener.Link", models.CASCADE, db_constraint=False, db_index=False, related_name="days"
    )
    day = models.DateField(db_index=True)
    clicks = models.BigIntegerField(default=0)
    bot_clicks = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.day}: {self.clicks}"


class ReferrerClicks(models.Model):
    pk = models.CompositePrimaryKey("link_id", "day", "site")
    link = models.ForeignKey(
        "shortener.Link",
        models.CASCADE,
        db_constraint=False,
        db_index=False,
        related_name="referrers",
    )
    day = models.DateField()
    site = models.CharField(max_length=253)
    clicks = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.site}: {self.clicks}"


class ClickWriter(models.Model):
    """The number of the last batch of clicks that a worker stored.

    A worker sends a batch again if it got no answer. This row keeps it from being counted twice.
    """

    id = models.CharField(max_length=32, primary_key=True)
    batch = models.BigIntegerField()
    day = models.DateField()

    def __str__(self) -> str:
        return f"{self.id}: {self.batch}"
