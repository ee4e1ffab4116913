"""Inference for coreference: over links, and over whole clusterings."""
