"""The stored sums of clicks, and their charts."""
