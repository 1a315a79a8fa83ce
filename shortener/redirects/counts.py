"""Adding clicks to the stored sums, with the same statements from the fast lane and from Django."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from django.db import connection
from django.utils import timezone

from shortener.clicks.models import MAX_SITES_A_DAY, OTHER_SITES
from shortener.redirects.connections import Statement, run_through_django
from shortener.redirects.visitors import AUTOMATED, DIRECT

# The keys are a link's id, the day in ISO form, and the visit's source (see `visitors.py`).
Sums = Mapping[tuple[int, str, str], int]

_TYPES = {"link_id": "bigint", "day": "date", "site": "text", "clicks": "int", "bot_clicks": "int"}
_ADD = "clicks = sums.clicks + excluded.clicks, bot_clicks = sums.bot_clicks + excluded.bot_clicks"

# This records the number of the writer's latest batch. If the batch was stored before, it sets a
# NOT NULL column to NULL, which fails the whole transaction, so no click is counted twice.
_RECEIPT = """
INSERT INTO shortener_clickwriter AS writer (id, batch, day) VALUES (%s, %s, %s)
ON CONFLICT (id) DO UPDATE
SET batch = CASE WHEN writer.batch < excluded.batch THEN excluded.batch END, day = excluded.day
"""
# Update the totals first, in order of link id. Each total's row lock then also protects that link's
# other sums, so writers cannot deadlock or exceed the limit on referring sites.
_TOTALS = f"""
INSERT INTO shortener_clicktotal AS sums (link_id, clicks, bot_clicks)
SELECT * FROM {{rows}} WHERE true ORDER BY link_id
ON CONFLICT (link_id) DO UPDATE SET {_ADD}
"""
_DAYS = f"""
INSERT INTO shortener_dailyclicks AS sums (link_id, day, clicks, bot_clicks)
SELECT * FROM {{rows}} WHERE true
ON CONFLICT (link_id, day) DO UPDATE SET {_ADD}
"""
_SITES = f"""
WITH arrivals AS MATERIALIZED (
    SELECT *, site = '{OTHER_SITES}' OR (
        SELECT 1 FROM shortener_referrerclicks AS kept
        WHERE kept.link_id = batch.link_id AND kept.day = batch.day AND kept.site = batch.site
    ) IS NOT NULL AS known
    FROM {{rows}}
), newcomers AS (
    SELECT link_id, day, clicks, CASE WHEN {MAX_SITES_A_DAY} >= (
        SELECT count(*) FROM shortener_referrerclicks AS kept
        WHERE kept.link_id = arrivals.link_id AND kept.day = arrivals.day
        AND kept.site <> '{OTHER_SITES}'
    ) + row_number() OVER (PARTITION BY link_id, day ORDER BY clicks DESC)
    THEN site ELSE '{OTHER_SITES}' END AS site
    FROM arrivals WHERE NOT known
)
INSERT INTO shortener_referrerclicks AS sums (link_id, day, site, clicks)
SELECT link_id, day, site, sum(clicks) FROM (
    SELECT link_id, day, site, clicks FROM arrivals WHERE known
    UNION ALL SELECT link_id, day, site, clicks FROM newcomers
) AS placed WHERE true GROUP BY link_id, day, site
ON CONFLICT (link_id, day, site) DO UPDATE SET clicks = sums.clicks + excluded.clicks
"""


@dataclass(frozen=True)
class Batch:
    """Click sums that are added only once, however often they are sent.

    This relies on each writer (a worker process) sending its batches in order of `number`.
    """

    writer: str
    number: int
    sums: Sums

    def statements(self) -> list[Statement]:
        receipt = (_RECEIPT, [self.writer, self.number, timezone.localdate().isoformat()])
        return [receipt, *_additions(self.sums)]


def count_click(link_id: int, source: str) -> None:
    run_through_django(*_additions({(link_id, timezone.localdate().isoformat(), source): 1}))


def _additions(sums: Sums) -> list[Statement]:
    days: dict[tuple[int, str], list[int]] = {}
    sites = []
    for (link_id, day, source), count in sums.items():
        days.setdefault((link_id, day), [0, 0])[source == AUTOMATED] += count
        if source not in (AUTOMATED, DIRECT):
            sites.append((link_id, day, source, count))
    people, bots = Counter[int](), Counter[int]()
    for (link_id, _day), (clicks, bot_clicks) in days.items():
        people[link_id] = people.get(link_id, 0) + clicks
        bots[link_id] = bots.get(link_id, 0) + bot_clicks
    totals = list(zip(people, people.values(), bots.values(), strict=True))
    statements = [
        _with_rows(_TOTALS, "link_id clicks bot_clicks", totals),
        _with_rows(
            _DAYS, "link_id day clicks bot_clicks", [(*key, *two) for key, two in days.items()]
        ),
    ]
    if sites:
        statements.append(_with_rows(_SITES, "link_id day site clicks", sites))
    return statements


def _with_rows(sql: str, columns: str, rows: object) -> Statement:
    """Pass `rows` to a statement as one JSON value, far quicker than one parameter per cell."""
    names = list(enumerate(columns.split()))
    if connection.vendor == "postgresql":
        cells = [f"(value->>{at})::{_TYPES[name]} AS {name}" for at, name in names]
        source = "jsonb_array_elements(%s::jsonb)"
    else:
        cells = [f"json_extract(value, '$[{at}]') AS {name}" for at, name in names]
        source = "json_each(%s)"
    table = f"(SELECT {', '.join(cells)} FROM {source}) AS batch"
    return sql.format(rows=table), [json.dumps(rows, separators=(",", ":"))]
