"""Answering and counting visits to short links, mostly from a cache."""
