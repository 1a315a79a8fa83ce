import math
from datetime import timedelta

import pytest
from django.utils import timezone

from shortener.links.models import Link
from shortener.links.visits import Visit, VisitOutcome, decide_visit

NOW = timezone.now()
LATER = NOW + timedelta(hours=1)


@pytest.mark.parametrize(
    ("facts", "visit"),
    [
        ({}, Visit(VisitOutcome.REDIRECT, False, math.inf)),
        ({"expires_at": LATER}, Visit(VisitOutcome.REDIRECT, False, LATER.timestamp())),
        ({"visits_left": 1}, Visit(VisitOutcome.REDIRECT, False, None)),
        ({"preview_first": True}, Visit(VisitOutcome.PAGE_FIRST, True, math.inf)),
        ({"warned_at": NOW, "visits_left": 1}, Visit(VisitOutcome.PAGE_FIRST, True, None)),
        ({"password_hash": "x"}, Visit(VisitOutcome.PASSWORD, False, None)),
        ({"password_hash": "x", "warned_at": NOW}, Visit(VisitOutcome.PASSWORD, True, None)),
        ({"password_hash": "x", "blocked_at": NOW}, Visit(VisitOutcome.CLOSED, False, None)),
        ({"preview_first": True, "expires_at": NOW}, Visit(VisitOutcome.CLOSED, False, None)),
        ({"starts_at": LATER}, Visit(VisitOutcome.CLOSED, False, None)),
    ],
)
def test_a_visit_gets_one_of_four_answers_and_is_cached_only_while_that_holds(facts, visit):
    assert decide_visit(Link(**facts), NOW) == visit
