"""What all requests and responses share: our addresses, limits, headers and error pages."""
