"""Whose links are whose, and what owners can do with theirs."""
