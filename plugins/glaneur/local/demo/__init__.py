"""Four invented sites that overlap, of which one breaks, and what it takes to have Airflow collect them."""
