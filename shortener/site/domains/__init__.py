"""Adding and removing short domains, and what each of them answers."""
