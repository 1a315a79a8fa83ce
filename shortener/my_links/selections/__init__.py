"""What a member can do with several links of their list at once."""
