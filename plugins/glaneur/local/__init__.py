"""The embedded services: real servers that Glaneur starts for whoever has not named their own."""
