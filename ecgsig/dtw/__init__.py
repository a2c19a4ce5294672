"""Dynamic time warping for any series of numbers, many pairs at a time in SIMD lanes."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
