"""The released path of `Refusal`, kept for other programs."""

from shortener.core.refusals import Refusal

__all__ = ["Refusal"]
