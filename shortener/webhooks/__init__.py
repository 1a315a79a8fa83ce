"""Tells other systems what happens to links. See docs/programmers/webhooks.md."""
