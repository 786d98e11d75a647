"""Which games there are: making one by name, and adding your own from a folder."""
