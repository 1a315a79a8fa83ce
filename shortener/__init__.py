"""Plainlink's one Django app. Its packages are layers; docs/architecture.md shows their order."""
