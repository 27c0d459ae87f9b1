"""The morning digest: code finds what happened, and a model may put it into words."""
