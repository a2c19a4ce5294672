from ._barycenter import barycenter
from ._classifier import DTWNeighboursClassifier
from ._matrix import distance_matrix
from ._neighbours import Nearest, k_nearest, nearest
from ._pair import distance, warping_path
from ._search import Matches, search

__all__ = [
    "DTWNeighboursClassifier",
    "Matches",
    "Nearest",
    "barycenter",
    "distance",
    "distance_matrix",
    "k_nearest",
    "nearest",
    "search",
    "warping_path",
]
