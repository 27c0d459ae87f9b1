"""Postgres and S3. Each table has one module or package here that writes to it, and nothing else does."""
