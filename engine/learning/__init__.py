"""Objectives and optimisers. Nothing here knows of a task."""
