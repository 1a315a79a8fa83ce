"""How an address works, as data for a page. Nothing here runs unless `anatomy` is called."""
