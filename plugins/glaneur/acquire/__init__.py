"""Gets pages from sites: the connector's interface, the polite transport and the browser."""
