"""What Django's ORM leaves to us: bulk writes, locks, and the same behaviour on both databases."""
