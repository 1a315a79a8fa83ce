"""Checking every link in a text, a mail, a page or a picture. See docs/checking-messages.md."""
