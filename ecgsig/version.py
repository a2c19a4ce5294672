"""The release. Compiled kernels and output folders are told apart by it."""

__version__ = "0.3.0"
