"""Who is asking: accounts, their groups and tokens, and the `Actor` that stands for them."""
