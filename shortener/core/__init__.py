"""What every other package needs and that knows nothing of links: errors, locks, requests."""
