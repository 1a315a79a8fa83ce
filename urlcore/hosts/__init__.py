"""Host names and IP addresses: how they are read, who owns them, and which look alike."""
