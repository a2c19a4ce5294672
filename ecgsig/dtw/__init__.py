"""Dynamic time warping for any series of numbers, many pairs at a time in SIMD lanes."""

from ecgsig.dtw._barycenter import barycenter
from ecgsig.dtw._matrix import distance_matrix
from ecgsig.dtw._neighbours import Nearest, nearest
from ecgsig.dtw._pair import distance, warping_path

__all__ = ["Nearest", "barycenter", "distance", "distance_matrix", "nearest", "warping_path"]
