"""What has become of each pair, kept on disk so that runs resume and processes share one page."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from ..files import replacing
from .jobs import Job


def fingerprint(paths: Iterable[Path]) -> list[object]:
    """Changes when any of the files does."""
    return [(str(p), p.stat().st_size, p.stat().st_mtime_ns) if p.exists() else None for p in paths]


class Ledger:
    """A result counts as done only if its inputs and the `settings` are still the same."""

    def __init__(self, output: Path, places: dict[Job, Path], settings: object) -> None:
        self.output, self.places, self.settings = output, places, settings

    def _file(self, job: Job) -> Path:
        name = hashlib.sha1(bytes(self.places[job].relative_to(self.output))).hexdigest()
        return self.output / ".ledger" / name[:2] / name

    def _stamp(self, job: Job) -> str:
        return hashlib.sha1(ascii([self.settings, fingerprint(job.inputs)]).encode()).hexdigest()

    def record(self, job: Job, failure: str = "") -> None:
        with replacing(self._file(job)) as partial:
            partial.write_text(json.dumps([self._stamp(job), failure]))

    def outcome(self, job: Job) -> str | None:
        """Empty if the result is there, the reason if it failed, and None if it is yet to do."""
        try:
            stamp, failure = json.loads(self._file(job).read_text())
        except (OSError, ValueError):
            return None
        return (
            failure
            if stamp == self._stamp(job) and (failure or self.places[job].exists())
            else None
        )
