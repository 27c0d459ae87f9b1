"""The rows of the table that `benchmarks/table.py` measures."""
