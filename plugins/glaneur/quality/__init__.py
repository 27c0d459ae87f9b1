"""Judges a run against the site's history: bounds, suites, their reports, and why a run is held."""
