"""Checking every link in a text, mail or picture. See docs/moderators/checking-messages.md."""
