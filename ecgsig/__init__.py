"""Label every heartbeat in an ECG recording."""

import lazy_loader

from ecgsig.version import __version__ as __version__

# The public names are listed in __init__.pyi and imported on first use, which keeps start-up short.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
