"""Score beat labels against a reference, by the rules of ANSI/AAMI EC57."""

import lazy_loader

# Imported on first use, so that reading a list of records does not load numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
