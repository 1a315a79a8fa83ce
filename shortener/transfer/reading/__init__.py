"""Turning other products' exports and people's spreadsheets into rows."""
