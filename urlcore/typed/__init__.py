"""From what a person typed or pasted to an address, or to the reason for refusing it."""
