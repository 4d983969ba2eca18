"""Values, errors, folders and the contracts of an adapter: what every other package may use."""
