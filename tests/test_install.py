"""Each way of installing: as a ComfyUI pack, from a wheel, and from a git URL."""

import ast
import re
import shutil
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PIL import Image

from tests.comfyui.environment import ROOT, overlay, pip, run

SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT = SETTINGS["project"]
COMFYUIS_OWN = {"torch", "torchvision"}
PACK = [ROOT / "__init__.py", *ROOT.glob("nodes/**/*.py"), *ROOT.glob("mtvton_core/**/*.py")]


def lines(name):
    return [line for line in (ROOT / name).read_text().splitlines() if line[:1] not in ("", "#")]


def syntax(paths):
    return [node for path in paths for node in ast.walk(ast.parse(path.read_text()))]


def imported(paths):
    """The top-level packages that those files import by absolute name."""
    nodes = syntax(paths)
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    return {name.split(".")[0] for name in names}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of the files that a build reads, so that it leaves nothing in ours."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in ("mtvton_core", "nodes", "training"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("__init__.py", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    author = ("-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
    for command in (["init"], ["add", "."], [*author, "commit", "--message", "Copy"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_install_runs_the_demo_outside_the_checkout(checkout, tmp_path, kind):
    python, source = overlay(tmp_path / "environment"), f"git+{checkout.as_uri()}"
    if kind == "wheel":
        pip(python, "wheel", "--no-deps", "--wheel-dir", tmp_path, checkout)
        (source,) = tmp_path.glob("*.whl")
        with zipfile.ZipFile(source) as wheel:
            tops = {name.split("/")[0] for name in wheel.namelist()}
        assert tops == {"mtvton_core", f"mtvton-{PROJECT['version']}.dist-info"}
    report = pip(python, "install", "--force-reinstall", "--no-deps", source)
    assert "Successfully installed mtvton" in report
    home = run(
        python,
        "-c",
        "from importlib.util import *; print(find_spec('mtvton_core').origin)",
        cwd=tmp_path,
    )
    assert home.startswith(str(tmp_path))
    run(python.with_name("mtvton"), "demo", cwd=tmp_path)
    with (
        Image.open(tmp_path / "demo.png") as demo,
        Image.open(ROOT / "mtvton_core/example/person.png") as person,
    ):
        assert demo.size == person.size and demo.tobytes() != person.tobytes()


def test_the_requirements_are_the_dependencies_less_torch():
    wanted = [d for d in PROJECT["dependencies"] if Requirement(d).name not in COMFYUIS_OWN]
    assert lines("requirements.txt") == wanted
    bounds = {s.operator for d in PROJECT["dependencies"] for s in Requirement(d).specifier}
    assert bounds == {">="}


def test_the_dependencies_cover_every_import():
    declared = {canonicalize_name(Requirement(d).name) for d in PROJECT["dependencies"]}
    provided = {"comfy", "comfy_api", "folder_paths", "triton", *sys.stdlib_module_names}
    owners = packages_distributions()
    for name in imported(PACK) - provided:
        assert declared & set(map(canonicalize_name, owners.get(name, []))), name


def test_only_the_nodes_import_comfyui():
    others = [*ROOT.glob("mtvton_core/**/*.py"), *ROOT.glob("training/**/*.py")]
    assert not imported(others) & {"comfy", "comfy_api", "folder_paths", "nodes", "server"}


def test_the_pack_meets_the_registrys_rules():
    assert "comfyui" not in PROJECT["name"].lower()
    assert re.fullmatch(r"\d+\.\d+\.\d+", PROJECT["version"])
    assert (ROOT / PROJECT["license"]["file"]).is_file() and "dynamic" not in PROJECT
    assert SETTINGS["tool"]["comfy"]["DisplayName"]
    assert {"tests/", "training/", ".ci/"} <= set(lines(".comfyignore"))
    assert not imported(PACK) & {"subprocess", "pip"}
    assert not {node.id for node in syntax(PACK) if isinstance(node, ast.Name)} & {"eval", "exec"}
