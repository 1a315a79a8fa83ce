"""Showing where a link goes: what we make of its chain, and the pages that say so."""
