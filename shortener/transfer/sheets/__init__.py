"""A member's own spreadsheet or list, from which links are made under the members' rules."""
