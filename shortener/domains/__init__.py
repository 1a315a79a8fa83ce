"""The short domains that are served beside the main one, and who may make links on them."""
