"""Erases a document or an image, and all that was made from it."""
