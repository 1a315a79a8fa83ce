"""One reader for each kind of file. `table.py` says which one reads what."""
