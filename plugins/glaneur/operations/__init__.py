"""What a person asks for: decisions, import, replay, compare, forget, backup and upkeep."""
