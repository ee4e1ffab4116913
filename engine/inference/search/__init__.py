"""General searches, each written once over `Problem`."""
