"""The nodes explain themselves, and keep saved workflows working."""

import pytest

from tests.comfyui import workflows
from tests.comfyui.interface import breaks, describe, ours, released
from tests.comfyui.server import PACK


def test_saved_workflows_still_fit(server):
    nodes = ours(server)
    assert set(nodes) == set(released()), "An id has gone, or is not yet in interface.json."
    for name, old in released().items():
        assert breaks(old, describe(nodes[name])) == [], name


ANOTHER = {"name": "another", "type": "FLOAT", "required": False}


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda inputs, _: inputs.append(ANOTHER), []),
        (lambda inputs, _: inputs[3]["options"].append("rolled"), []),
        (lambda inputs, _: inputs.insert(0, ANOTHER), ["the widgets have moved"]),
        (lambda inputs, _: inputs.append(inputs.pop(4)), ["the widgets have moved"]),
        (
            lambda inputs, _: inputs.append(ANOTHER | {"required": True}),
            ["another is new and required"],
        ),
        (lambda inputs, _: inputs.pop(1), ["person is gone"]),
        (lambda inputs, _: inputs[1].update(type="IMAGE"), ["person accepts less"]),
        (lambda inputs, _: inputs[3]["options"].pop(), ["hem accepts less"]),
        (lambda inputs, _: inputs[4].update(max=0.5), ["length accepts less"]),
        (lambda _, outputs: outputs.reverse(), ["the outputs have moved"]),
    ],
)
def test_the_check_tells_breaking_changes_from_safe_ones(edit, expected):
    old, new = (released()["MTVTON_SegWarper"] for _ in range(2))
    edit(new["inputs"], new["outputs"])
    assert breaks(old, new) == expected


def test_everything_has_a_tooltip_and_is_on_its_help_page(server):
    for name, node in ours(server).items():
        page = server.fetch(f"/extensions/{PACK}/docs/{name}.md").decode()
        tips = [(key, options.get("tooltip")) for key, _, options, _ in workflows.inputs_of(node)]
        tips += zip(node["output_name"], node["output_tooltips"], strict=True)
        assert node["description"], name
        for key, tip in tips:
            assert tip and f"`{key}`" in page, (name, key)


def test_the_workflows_are_served_as_templates(server):
    assert sorted(server.ask("/workflow_templates")[PACK]) == workflows.NAMES
    for name in workflows.NAMES:
        address = f"/api/workflow_templates/{PACK}/{name}"
        assert server.ask(f"{address}.json") == workflows.read(name)
        assert server.fetch(f"{address}.jpg").startswith(b"\xff\xd8"), "Run `make pictures`."


@pytest.mark.parametrize("name", workflows.NAMES)
def test_a_workflow_is_grouped_and_annotated_and_needs_no_other_pack(server, name):
    workflow = workflows.read(name)
    kinds = {node["type"] for node in workflow["nodes"]}
    assert workflows.NOTE in kinds
    for kind in kinds - {workflows.NOTE, *ours(server)}:
        assert not server.definitions[kind]["python_module"].startswith("custom_nodes"), kind
    for node in workflow["nodes"]:
        (left, top), (width, height) = node["pos"], node["size"]
        assert any(
            x <= left and y <= top and left + width <= x + w and top + height <= y + h
            for x, y, w, h in (group["bounding"] for group in workflow["groups"])
        ), node["type"]
