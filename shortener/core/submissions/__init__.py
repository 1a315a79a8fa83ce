"""Forms and API calls that are sent twice, or too late."""
