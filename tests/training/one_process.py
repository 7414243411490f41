"""The training command under torchrun, noting in a folder what each process saw and wrote."""

import json
import os
import sys
import zlib
from pathlib import Path

from training import runs
from training.cli import main
from training.loop import Trainer

notes, *arguments = sys.argv[1:]
seen = {"written": [], "labelled": [], "batches": []}
step = Trainer.step


def checksum(tensors):
    return zlib.crc32(b"".join(tensor.detach().numpy().tobytes() for tensor in tensors))


def noted_step(trainer, progress, batch):
    losses = step(trainer, progress, batch)
    seen["batches"].append(checksum(batch.values()))
    seen["parameters"] = checksum(trainer.objective.parameters())
    seen["unused"] = sum(p.grad is None for p in trainer.network.parameters())
    return losses


def note_renames(event, details):
    if event == "os.rename" and str(details[0]).endswith(".partial"):
        seen["written"].append(Path(details[1]).name)


Trainer.step = noted_step
runs.label = lambda setup, kind, again: seen["labelled"].append(kind)
sys.addaudithook(note_renames)
assert main(arguments) == 0
Path(notes, f"{os.environ['RANK']}.json").write_text(json.dumps(seen))
