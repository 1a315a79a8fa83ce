"""What every package needs and that knows nothing of HTTP or links: refusals, text and keys."""
