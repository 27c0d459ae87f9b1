"""Looks at a page, and works out the connector that would list it."""
