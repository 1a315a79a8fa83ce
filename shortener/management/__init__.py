"""The `plainlink` commands."""
