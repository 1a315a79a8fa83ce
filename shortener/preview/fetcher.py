"""The released path of `shortener.fetcher`, kept for other programs."""

from shortener.fetcher import *  # noqa: F403
from shortener.fetcher import __all__  # noqa: F401
