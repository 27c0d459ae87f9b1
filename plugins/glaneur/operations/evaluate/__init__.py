"""Reads pages with no database, and scores the result against labels: `read` and `eval`."""
