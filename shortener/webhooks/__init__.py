"""Tells other systems what happens to links. See docs/webhooks.md."""
