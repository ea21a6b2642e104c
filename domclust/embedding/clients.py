"""Clients as bags of domains."""

import numpy as np
from scipy.sparse import csr_array

from domclust.embedding.neighbours import Rows, Vectors, unit
from domclust.embedding.points import Points


def habits(clients: Rows, kinds: Rows, stress: Vectors) -> csr_array:
    """Clients by kinds of domain, from pairs of the two. A kind weighs more the fewer clients have it, and by `stress`.

    A kind is a cluster or an outlier, so that two machines match even when their malware uses different domains.
    """
    shape = (clients.max(initial=-1) + 1, len(stress))
    used = csr_array((np.ones(len(clients), bool), (clients, kinds)), shape=shape).astype(np.float32)
    users = used.sum(0)
    rarity = np.log((shape[0] + 1) / users.clip(1)) * np.where(users > 1, 1, 0.3)  # what no one shares matches no one
    used.data *= (rarity * stress)[used.indices]
    return used


def client_vectors(habits: csr_array, points: Points, examples: Rows) -> Vectors:
    """The weighted mean of each client's kinds, each kind standing as the vector of its example domain."""
    return unit(np.asarray(habits @ points.decode(examples), np.float32))
