"""Sites that live through a season, some faults, and the real pipeline to judge them."""
