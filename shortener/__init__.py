"""Plainlink's one Django app. Its packages are layers; docs/architecture.md shows their order."""

__version__ = "0.3.0"
