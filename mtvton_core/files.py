"""Writing a file whole or not at all."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import TryOnError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden file to write, which takes `path`'s place once it is complete."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        reason = error.strerror or error
        raise TryOnError(f"{path} cannot be written ({reason}); choose another place.") from error
