"""Exact algorithms for label sequences."""
