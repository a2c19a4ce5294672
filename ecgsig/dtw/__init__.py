"""Dynamic time warping for any series of numbers, many pairs at a time in SIMD lanes."""

from ecgsig.dtw._matrix import Nearest, distance_matrix, nearest
from ecgsig.dtw._pair import distance, warping_path

__all__ = ["Nearest", "distance", "distance_matrix", "nearest", "warping_path"]
