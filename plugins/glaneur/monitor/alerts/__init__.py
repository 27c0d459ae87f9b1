"""Alerts: finding incidents, deciding what to tell, wording it and sending it."""
