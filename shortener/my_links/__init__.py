"""The pages on which owners see and change their links, and the mail about them."""
