"""The thesis's kind of layer."""

from itertools import pairwise

from torch import nn


def dense(*widths: int) -> nn.Sequential:
    """Layers from each width to the next, with ReLU, Glorot's weights and zero biases."""
    layers = nn.Sequential()
    for inputs, outputs in pairwise(widths):
        layer = nn.Linear(inputs, outputs)
        nn.init.xavier_uniform_(layer.weight)
        nn.init.zeros_(layer.bias)
        layers.extend([layer, nn.ReLU()])
    return layers
