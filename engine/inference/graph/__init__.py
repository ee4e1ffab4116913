"""Inference on factor graphs: exact by junction tree, approximate by belief propagation."""
