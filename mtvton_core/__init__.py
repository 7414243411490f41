"""Virtual try-on by MT-VTON: a photo of a person and a photo of a garment make the person wear it."""

from .errors import TryOnError
from .pipeline import TryOn
from .records import Result

__all__ = ["Result", "TryOn", "TryOnError"]
