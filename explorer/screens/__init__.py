"""Textual screens. They take input and show frames, and none computes."""
