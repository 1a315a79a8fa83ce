"""Compares who a page claims to be with where it is. The caller fetches the page."""
