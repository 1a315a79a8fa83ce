"""What must hold after any fault. Each check returns its complaints."""

from collections import Counter

from tests.drills.load import NO_ANSWER, VISITORS

# How long a block may take to reach every worker.
BLOCK_SECONDS = 1
# A killed worker loses at most the clicks that it answered in this time before.
UNSTORED_SECONDS = 1


def missing_links(load, query):
    stored = dict(query("SELECT slug, url FROM shortener_link"))
    gone = {slug for slug, url in load.ledger.destinations.items() if stored.get(slug) != url}
    unknown = {visit.slug for visit in load.visits if visit.status == 404}
    return [f"{slug} was acknowledged but is missing" for slug in gone | unknown]


def wrong_destinations(load):
    return [
        f"{visit.slug} led to {visit.location}"
        for visit in load.visits
        if visit.location not in (None, load.ledger.destinations[visit.slug])
    ]


def returned_blocks(load):
    return [
        f"{visit.slug} was blocked but answered {visit.status}"
        for visit in load.visits
        if visit.status < 400
        and visit.status != NO_ANSWER
        and visit.began > load.ledger.blocked_at.get(visit.slug, visit.began) + BLOCK_SECONDS
    ]


def crashes(load):
    statuses = [*load.creation_statuses, *(visit.status for visit in load.visits)]
    return [f"{statuses.count(500)} requests were answered with 500"] if 500 in statuses else []


def stored_clicks(query):
    sql = "SELECT slug, clicks FROM shortener_link JOIN shortener_clicktotal ON link_id = id"
    return Counter(dict(query(sql)))


class Clicks:
    """Redirects that visitors received, against the clicks stored meanwhile, link by link."""

    def __init__(self, load, stored, killed_at=None):
        redirects = [visit for visit in load.visits if visit.status == 302]
        answered = Counter(visit.slug for visit in redirects)
        self.lost = (answered - stored).total()
        self.surplus = (stored - answered).total()
        self.may_lose = self.may_gain = 0
        if killed_at is not None:
            self.may_lose = sum(
                visit.began <= killed_at <= visit.ended + UNSTORED_SECONDS for visit in redirects
            )
            # A visit that was counted as its worker died is passed on to the other node.
            self.may_gain = VISITORS

    def complaints(self):
        complaints = []
        if self.lost > self.may_lose:
            complaints.append(f"{self.lost} clicks were lost; the bound is {self.may_lose}")
        if self.surplus > self.may_gain:
            complaints.append(f"{self.surplus} clicks were counted that no one made")
        return complaints
