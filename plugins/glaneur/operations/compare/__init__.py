"""Holds the published items against another system's export."""
