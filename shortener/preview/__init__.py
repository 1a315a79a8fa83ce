"""Showing where a link goes: the preview, /expand and the background traces."""
