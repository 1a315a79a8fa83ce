"""Backups that restore into either database, which also makes them the way to move.

A backup is gzipped JSON lines: a heading, then for each model a heading and its rows as lists.
"""

from shortener.site.backups.layout import BackupError
from shortener.site.backups.restoring import restore_backup
from shortener.site.backups.writing import write_backup

__all__ = ["BackupError", "restore_backup", "write_backup"]
