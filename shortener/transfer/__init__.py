"""Importing and exporting links."""
