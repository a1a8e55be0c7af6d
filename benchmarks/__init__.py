"""Races Laggard against baselines, on inputs that each case makes for itself."""
