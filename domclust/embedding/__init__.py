"""Bags to vectors: features, pooling, networks, losses and training."""
