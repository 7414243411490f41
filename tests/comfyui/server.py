"""A real ComfyUI server with this pack installed, and a client for it."""

import json
import shutil
import socket
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from tests.comfyui.environment import ROOT, variables
from tests.comfyui.installation import install

PACK = "Any-Folder_name"
PATIENCE = 600
"""Seconds after which the server counts as hung."""
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def wait_for(condition, pause=0.02):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "The server has hung."
        time.sleep(pause)
    return value


@dataclass
class Run:
    """A finished prompt."""

    base: Path
    history: dict

    @property
    def events(self):
        return dict(self.history["status"]["messages"])

    @property
    def error(self):
        return self.events["execution_error"]["exception_message"].strip()

    @property
    def cached(self):
        return set(self.events["execution_cached"]["nodes"])

    def pictures(self, node):
        """What a node that saves or previews pictures wrote, as uint8 arrays."""
        assert "execution_success" in self.events, self.events
        files = self.history["outputs"][node]["images"]
        paths = [self.base / file["type"] / file["subfolder"] / file["filename"] for file in files]
        return [np.asarray(Image.open(path)) for path in paths]

    def picture(self, node):
        (picture,) = self.pictures(node)
        return picture


@dataclass
class Server:
    url: str
    base: Path

    def fetch(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data)
        try:
            with _direct.open(request, timeout=PATIENCE) as response:
                return response.read()
        except urllib.error.HTTPError as error:
            raise AssertionError(f"{path}: {error.code} {error.read().decode()}") from error

    def ask(self, path, body=None):
        return json.loads(self.fetch(path, body) or "null")

    @cached_property
    def definitions(self):
        return self.ask("/object_info")

    @property
    def log(self):
        return (self.base / "log.txt").read_text()

    def queue(self, prompt):
        reply = self.ask("/prompt", {"prompt": prompt})
        assert not reply["node_errors"], reply
        return reply["prompt_id"]

    def finish(self, ticket, pause=0.02):
        return Run(self.base, wait_for(lambda: self.ask(f"/history/{ticket}"), pause)[ticket])

    def run(self, prompt):
        return self.finish(self.queue(prompt))


def _furnish(base):
    for folder in ("custom_nodes", "input", "user", "models/checkpoints", "other/packs"):
        (base / folder).mkdir(parents=True)
    (base / "custom_nodes" / PACK).symlink_to(ROOT)
    shutil.copytree(Path(__file__).with_name("probe"), base / "other/packs/probe")
    paths = {"base_path": "other", "is_default": True, "custom_nodes": "packs", "mtvton": "try-on"}
    (base / "extra_model_paths.yaml").write_text(json.dumps({"other": paths}))


@contextmanager
def serving(base):
    """Run a server whose folders all lie in `base`, which must be empty."""
    folder, python = install()
    _furnish(base)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [
        *(python, "main.py", "--cpu", "--listen", "127.0.0.1", "--port", str(port)),
        *("--disable-api-nodes", "--disable-auto-launch", "--base-directory", base),
        *("--database-url", "sqlite:///:memory:"),
        *("--extra-model-paths-config", base / "extra_model_paths.yaml"),
    ]
    with (base / "log.txt").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=variables(), stdout=log, stderr=log)
    server = Server(f"http://127.0.0.1:{port}", base)

    def answers():
        assert process.poll() is None, server.log
        try:
            return server.ask("/system_stats")
        except OSError:
            return None

    try:
        wait_for(answers)
        assert "MTVTON_TryOn" in server.definitions, server.log
        yield server
    finally:
        process.kill()
        process.wait()
