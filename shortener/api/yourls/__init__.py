"""The API of YOURLS, so that its clients keep working."""
