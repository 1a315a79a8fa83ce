"""Slugs and names: making them, checking them, and finding the link that one means."""
