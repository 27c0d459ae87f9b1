"""A year of changes on overlapping sites, and what is published each night compared with the truth."""
