"""Checking any address or message that someone brings: /expand and what stands behind it."""
