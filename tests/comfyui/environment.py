"""Throwaway virtual environments that can read this one's packages but never change them."""

import os
import site
import subprocess
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def variables():
    """This process's environment, less the path by which the checkout could be imported."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd=None):
    """The command's standard output. A failure shows all that it printed."""
    done = subprocess.run(command, cwd=cwd, env=variables(), capture_output=True, text=True)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def overlay(folder):
    """Make the environment and return its Python. Editable installs are not visible in it."""
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    own = run(python, "-c", "import site; print(site.getsitepackages()[0])").strip()
    Path(own, "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    return python


def pip(python, *arguments):
    return run(python, "-m", "pip", *arguments, cwd=python.parent)
