"""Decoding text: its search space, sampling and contrastive search."""
