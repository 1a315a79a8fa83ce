"""What every request and response passes through: our addresses, limits, headers and error pages."""
