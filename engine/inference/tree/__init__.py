"""Exact algorithms for dependency trees."""
