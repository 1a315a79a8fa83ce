from django.db import connection
from django.utils import timezone

from shortener.redirects.visitors import Visitor

_ADD = "clicks = sums.clicks + excluded.clicks, bot_clicks = sums.bot_clicks + excluded.bot_clicks"


def count_click(link_id: int, visitor: Visitor) -> None:
    sums = [link_id, int(visitor is Visitor.PERSON), int(visitor is Visitor.AUTOMATED)]
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO shortener_clicktotal AS sums (link_id, clicks, bot_clicks) "
            f"VALUES (%s, %s, %s) ON CONFLICT (link_id) DO UPDATE SET {_ADD}",
            sums,
        )
        cursor.execute(
            "INSERT INTO shortener_dailyclicks AS sums (link_id, clicks, bot_clicks, day) "
            f"VALUES (%s, %s, %s, %s) ON CONFLICT (link_id, day) DO UPDATE SET {_ADD}",
            [*sums, timezone.localdate()],
        )
