"""Serves four invented sites that overlap, has Airflow collect them, and breaks one."""
