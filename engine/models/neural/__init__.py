"""The parts of a small neural network, in NumPy.

A layer's `forward` gives its outputs and a function `back(d_outputs, gradient)`, which adds to the gradient
of the layer's weights and returns that of its inputs. All arithmetic follows the dtype of the weights.
"""
