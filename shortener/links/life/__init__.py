"""What a link needs over its life: a password, its history, and coming back after deletion."""
