"""Turns a blob into its document's main content. A capture depends only on the bytes and their address."""
