"""Samples in, positions out: conditioning, EMD, candidate R peaks, and stretches without beats."""
