"""The saved workflows, and prompts made from them without the editor."""

import json

from tests.comfyui.environment import ROOT

FOLDER = ROOT / "workflows"
NAMES = sorted(path.stem for path in FOLDER.glob("*.json"))
WITH_DIFFUSION = ["new_background", "polish_skin_and_seams"]
NOTE = "MarkdownNote"


def read(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def node_id(name, title):
    (found,) = (node["id"] for node in read(name)["nodes"] if node.get("title") == title)
    return str(found)


def inputs_of(definition):
    """A node's inputs in the editor's order, as (name, type or choices, options, is required)."""
    return [
        (name, *[*definition["input"][group][name], {}][:2], group == "required")
        for group in ("required", "optional")
        for name in definition["input_order"].get(group, [])
    ]


def is_widget(kind):
    return isinstance(kind, list) or kind in ("COMBO", "INT", "FLOAT", "STRING", "BOOLEAN")


def as_prompt(server, name):
    """The workflow in the API's format. Nodes are keyed by title, or else by their short type."""
    workflow = read(name)
    nodes = {node["id"]: node for node in workflow["nodes"] if node["type"] != NOTE}
    keys = {n: node.get("title", node["type"].removeprefix("MTVTON_")) for n, node in nodes.items()}
    sources = {link[0]: [keys[link[1]], link[2]] for link in workflow["links"]}
    prompt = {}
    for number, node in nodes.items():
        inputs = inputs_of(server.definitions[node["type"]])
        widgets = [name for name, kind, *_ in inputs if is_widget(kind)]
        values = dict(zip(widgets, node.get("widgets_values") or [], strict=False))
        wires = {i["name"]: sources[i["link"]] for i in node["inputs"] if i["link"] is not None}
        prompt[keys[number]] = {"class_type": node["type"], "inputs": values | wires}
    return prompt


def run_in_editor(editor, name):
    """Run the open workflow. Diffusion gets two steps on a small picture of a random model."""
    if name in WITH_DIFFUSION:
        editor.set("KSampler", "steps", 2)
        editor.set("ImageScale", "height", 128)
    return editor.run()


def provide_checkpoint(server):
    """Generate a tiny checkpoint under the name that the diffusion workflows ask for."""
    nodes = read(WITH_DIFFUSION[0])["nodes"]
    (name,) = next(n["widgets_values"] for n in nodes if n["type"] == "CheckpointLoaderSimple")
    path = server.base / "models" / "checkpoints" / name
    server.ask("/probe/checkpoint", {"path": str(path)})
    return path
