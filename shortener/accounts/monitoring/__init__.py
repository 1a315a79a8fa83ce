"""How a member's links are doing: their clicks, and whether their destinations work."""
