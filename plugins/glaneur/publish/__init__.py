"""Gives items their ids and versions, and sends them out as exports, feeds and webhooks."""
