"""Telling people from programs by a request's headers, none of which is kept."""

from enum import Enum

from crawleruseragents import is_crawler


class Visitor(Enum):
    PERSON = "person"
    AUTOMATED = "automated"
    NO_CLICK = "no click"


def classify(method: str, agent: str, purpose: str) -> Visitor:
    if method != "GET" or purpose:
        return Visitor.NO_CLICK
    return Visitor.AUTOMATED if not agent or is_crawler(agent[:500]) else Visitor.PERSON
