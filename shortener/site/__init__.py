"""Putting the packages together: settings, routes, the server and backups."""
