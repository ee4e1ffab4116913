"""Labelled, arc-factored dependency parsers: a linear one and a small network."""
