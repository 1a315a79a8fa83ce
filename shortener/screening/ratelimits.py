"""Rate limits that all workers and nodes share through the database."""

import ipaddress
import math
import time
from dataclasses import dataclass

from django.conf import settings
from django.db import connection
from django.utils.crypto import salted_hmac
from django.utils.translation import ngettext

import urlcore
from shortener.core.refusals import Refusal
from shortener.identity.actors import Actor
from shortener.screening.models import RateCount

MEMBER_FACTOR = 10


@dataclass(frozen=True)
class Limit:
    name: str
    count: int
    seconds: int = 600


# Each limit is high enough for a school class of thirty who share one IP address.
CREATE = Limit("create", 120)
FOLLOW = Limit("follow", 120)
REPORT = Limit("report", 60)
SIGN_IN = Limit("sign-in", 100)


def spend(limit: Limit, by: Actor) -> None:
    """Count one use, or raise `rate-limited`. Call outside a transaction that may roll back."""
    if by.system or not settings.PLAINLINK_RATE_LIMIT:
        return
    now = int(time.time())
    expires = (now // limit.seconds + 1) * limit.seconds
    who = f"member {by.user.pk}" if by.user else _network(by.address)
    # The time window is hashed into the key, so that stored rows cannot be used to follow a visitor
    # from one window to the next.
    key = salted_hmac(limit.name, f"{expires} {who}", algorithm="sha256").hexdigest()[:32]
    with connection.cursor() as cursor:
        cursor.execute(
            'INSERT INTO shortener_ratecount AS rate ("key", "count", expires) VALUES (%s, 1, %s) '
            'ON CONFLICT ("key") DO UPDATE SET "count" = rate."count" + 1 RETURNING "count"',
            [key, expires],
        )
        used = cursor.fetchone()[0]
    if used > limit.count * (MEMBER_FACTOR if by.user else 1):
        minutes = math.ceil((expires - now) / 60)
        message = ngettext(
            "There have been too many requests from you. Try again in %(minutes)d minute.",
            "There have been too many requests from you. Try again in %(minutes)d minutes.",
            minutes,
        ) % {"minutes": minutes}
        raise Refusal("rate-limited", message, status=429, retry_after=expires - now)


def prune_rate_counts() -> None:
    RateCount.objects.filter(expires__lte=time.time()).delete()


def _network(address: str) -> str:
    if not address:
        return ""
    ip = urlcore.plain_address(ipaddress.ip_address(address))
    # Count IPv6 clients by their /64 network, since one customer has at least that many addresses.
    return ip.packed[:8].hex()
