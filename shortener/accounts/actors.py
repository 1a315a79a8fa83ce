"""Keeps `Actor` importable from its earlier path, which other programs may use."""

from shortener.identity.actors import AUTOMATIC, OPERATOR, Actor

__all__ = ["AUTOMATIC", "OPERATOR", "Actor"]
