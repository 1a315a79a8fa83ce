"""The released path of `Actor`, kept for other programs."""

from shortener.identity.actors import AUTOMATIC, OPERATOR, Actor

__all__ = ["AUTOMATIC", "OPERATOR", "Actor"]
