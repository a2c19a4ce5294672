"""Pages and plots that show a labelled recording."""

import lazy_loader

# The public names are listed in __init__.pyi, so that writing a page does not import matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
