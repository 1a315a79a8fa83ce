"""Plainlink's one Django app. Its packages are layers; see docs/contributors/architecture.md."""

__version__ = "0.3.0"
