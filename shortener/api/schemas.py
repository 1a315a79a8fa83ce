"""Shapes that several calls share."""

from ninja import Schema
from pydantic import BaseModel

import urlcore

DOMAIN_HELP = "The host of a short domain. The main one if absent."


class Problem(BaseModel):
    type: str
    title: str
    status: int
    code: str
    detail: str
    field: str | None = None


class FindingOut(Schema):
    code: str
    level: urlcore.Level
    message: str
