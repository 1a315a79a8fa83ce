"""Moderation's part of the admin."""

from shortener.moderation.admin import audit, feeds, links, reports, rules  # noqa: F401
