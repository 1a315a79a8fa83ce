"""What all forms share: repeats, stale pages and edits that conflict."""
