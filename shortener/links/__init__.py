"""Storing, finding and changing links, and recording what happens to them."""
