"""Finds a site's list, writes its connector, and tries it: `add` and `try`."""
