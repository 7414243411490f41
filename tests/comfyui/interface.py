"""What saved workflows depend on. interface.json records it as released."""

import json
from pathlib import Path

from tests.comfyui.workflows import inputs_of, is_widget

RECORD = Path(__file__).with_name("interface.json")


def ours(server):
    return {name: node for name, node in server.definitions.items() if name.startswith("MTVTON_")}


def describe(definition):
    inputs = [
        {"name": name, "type": kind, "required": required}
        | {key: options[key] for key in ("options", "min", "max") if key in options}
        for name, kind, options, required in inputs_of(definition)
    ]
    outputs = zip(definition["output_name"], definition["output"], strict=True)
    return {"inputs": inputs, "outputs": [f"{name}: {kind}" for name, kind in outputs]}


def released():
    return json.loads(RECORD.read_text())


def _accepts(new, old):
    return (
        set(old["type"].split(",")) <= set(new["type"].split(","))
        and new["required"] <= old["required"]
        and set(old.get("options", [])) <= set(new.get("options", []))
        and new.get("min", 0) <= old.get("min", 0)
        and new.get("max", 0) >= old.get("max", 0)
    )


def breaks(old, new):
    """The ways in which a node described as `new` fails a workflow saved with it as `old`."""
    before, now = ({i["name"]: i for i in node["inputs"]} for node in (old, new))
    found = [f"{name} is gone" for name in before if name not in now]
    for name, each in now.items():
        if name in before and not _accepts(each, before[name]):
            found.append(f"{name} accepts less")
        if name not in before and each["required"]:
            found.append(f"{name} is new and required")
    saved, read = ([n for n, i in x.items() if is_widget(i["type"])] for x in (before, now))
    if read[: len(saved)] != saved:  # their values are saved by position
        found.append("the widgets have moved")
    if new["outputs"][: len(old["outputs"])] != old["outputs"]:
        found.append("the outputs have moved")
    return found
