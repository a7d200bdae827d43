"""Problem files, their claims, the named mistakes and the worked examples."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
