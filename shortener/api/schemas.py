"""Shapes that several calls share."""

from ninja import Schema

import urlcore


class Problem(Schema):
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
