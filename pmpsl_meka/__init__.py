"""Protein subcellular localization from sequences and GO annotations, with Meka's RAkEL.

Each command of ``pmpsl`` is a function here, with the command's options as keyword arguments. Names are
imported when they are first used, so importing the package is instant and starts no JVM.
"""

import lazy_loader

__version__ = "2.0.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
