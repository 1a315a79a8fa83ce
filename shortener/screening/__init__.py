"""Whether an address or a request may pass: rules, block lists and rate limits."""
