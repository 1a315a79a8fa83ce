"""The short domains beside the main one: adding them, serving them, and who may use them."""
