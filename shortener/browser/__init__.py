"""`plainlink browser`, which opens pages in Chromium, and the nodes' client for it.

The program runs apart from the nodes, so nothing here may use the database or the settings.
"""
