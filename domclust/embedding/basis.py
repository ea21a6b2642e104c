"""A vector for each trait, from the traits that domains have together (a truncated SVD), and a sketch of the rest."""

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional


def project(matrix: csr_array, table: Tensor) -> Tensor:
    """matrix @ table, on the table's device."""
    items, offsets, weights = (torch.tensor(a).to(table.device) for a in (matrix.indices, matrix.indptr, matrix.data))
    return functional.embedding_bag(
        items, table, offsets, mode="sum", per_sample_weights=weights, include_last_offset=True
    )


def principal_traits(summary: csr_array, width: int) -> Tensor:
    """Traits by `width` orthonormal directions, the strongest first, by subspace iteration. Unused ones are zero."""
    transposed = summary.T.tocsr()
    domains = torch.randn(summary.shape[0], width + 16)
    for _ in range(3):
        domains = torch.linalg.qr(project(summary, project(transposed, domains.contiguous()))).Q
    traits = project(transposed, domains.contiguous())
    strengths, axes = (found.flip(-1)[..., :width] for found in torch.linalg.eigh((traits.T @ traits).double()))
    scales = torch.where(strengths > 1e-3, strengths.rsqrt(), 0)
    return functional.pad(traits @ (axes * scales).float(), (0, width - len(scales)))


def rotation(new: Tensor, old: Tensor) -> Tensor:
    """The orthogonal matrix that turns the rows of `new` closest to those of `old` (Procrustes)."""
    left, _, right = torch.linalg.svd(new.T @ old)
    turn: Tensor = left @ right
    return turn


def sketcher(keys: NDArray[np.uint32], width: int) -> csr_array:
    """Traits by `width` signed buckets, chosen by their hashes. Dot products survive it, with a little noise."""
    signs = (keys >> 31).astype(np.float32) * 2 - 1
    layout = (keys % width).astype(np.int32), np.arange(len(keys) + 1, dtype=np.int32)
    return csr_array((signs, *layout), shape=(len(keys), width))
