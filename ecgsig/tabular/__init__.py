"""Classifiers, imputers, resamplers and selectors for tables, and their comparison without leakage."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
