"""What the directory behind the OpenID Connect provider decides: groups, and when tokens end."""
