"""What a connector needs, and nothing else."""
