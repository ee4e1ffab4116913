"""Guided lessons: the file format, the runner and the course."""
