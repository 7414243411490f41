"""Virtual try-on by MT-VTON: from a person's photo and a garment's, the person wearing it."""

from .errors import TryOnError
from .pipeline import TryOn
from .records import Result

__all__ = ["Result", "TryOn", "TryOnError"]
