"""The members' pages: signing in, their account and their links."""
