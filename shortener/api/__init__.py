"""The two interfaces for programs: our JSON API and the YOURLS API."""
