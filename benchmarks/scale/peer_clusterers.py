"""Cluster saved vectors with a library's defaults: peer_clusterers.py evoc|hdbscan VECTORS.npy LABELS.npy"""

import sys

import numpy as np

if __name__ == "__main__":
    name, vectors, labels = sys.argv[1:]
    if name == "evoc":
        from evoc import EVoC

        clusterer = EVoC()
    else:
        from sklearn.cluster import HDBSCAN

        clusterer = HDBSCAN(n_jobs=-1, copy=False)
    np.save(labels, clusterer.fit_predict(np.load(vectors)))
