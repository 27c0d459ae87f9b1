"""From an open incident to a message that has arrived."""
