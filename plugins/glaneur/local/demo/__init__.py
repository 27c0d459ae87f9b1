"""Three invented sites that overlap, and what it takes to have Airflow collect them."""
