"""The suite: thin pytest modules that run the catalogue."""
