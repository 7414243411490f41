"""ComfyUI's graph editor, driven in Chromium."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.comfyui.server import PATIENCE

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
_SETTINGS = {
    "Comfy.TutorialCompleted": True,
    "Comfy.NodeBadge.NodeSourceBadgeMode": "None",
    "Comfy.Minimap.Visible": False,
    "Comfy.Notification.ShowVersionUpdates": False,
    "Comfy.VersionCompatibility.DisableWarnings": True,
    "Comfy.Validation.Workflows": True,
    "LiteGraph.Canvas.MaximumFps": 5,
    "LiteGraph.Canvas.MinFontSizeForLOD": 0,
}
_READY = "() => window.app?.graph && window.LiteGraph?.registered_node_types.MTVTON_TryOn"
_OPEN = """async ([workflow, name]) => {
    await app.loadGraphData(workflow, true, true, name);
    return app.graph.nodes.filter(node => node.has_errors).map(node => node.type);
}"""
_QUEUE = """() => new Promise((resolve, reject) => {
    app.api.addEventListener("execution_start", e => resolve(e.detail.prompt_id), {once: true});
    app.queuePrompt(0).then(() => app.lastNodeErrors && Object.keys(app.lastNodeErrors).length
        && reject(new Error(JSON.stringify(app.lastNodeErrors))));
})"""
_SET = """([kind, name, value]) => app.graph.findNodesByType(kind).forEach(node => {
    node.widgets.find(widget => widget.name === name).value = value;
})"""
_SHOWN = """() => app.graph.nodes.filter(node => /^(Load|Save|Preview)Image$|^MaskPreview$/
    .test(node.type)).every(node => { app.canvas.draw(true, true); return node.imgs?.length; })"""
_FRAME = """() => {
    const boxes = app.graph.groups.map(group => group.boundingRect), view = app.canvas.ds;
    const left = Math.min(...boxes.map(b => b[0])) - 20;
    const top = Math.min(...boxes.map(b => b[1])) - 20;
    const width = Math.max(...boxes.map(b => b[0] + b[2])) + 20 - left;
    const height = Math.max(...boxes.map(b => b[1] + b[3])) + 20 - top;
    const [x, y] = [80, 200], canvas = app.canvas.canvas.getBoundingClientRect();
    view.scale = Math.min((innerWidth - x - 20) / width, (innerHeight - y - 80) / height, 1);
    view.offset = [(x - canvas.x) / view.scale - left, (y - canvas.y) / view.scale - top];
    app.canvas.draw(true, true);
    return {x, y, width: width * view.scale, height: height * view.scale};
}"""


class Editor:
    def __init__(self, server, page):
        self.server, self.page, self.errors = server, page, []
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def open(self, workflow, name):
        self.errors = self.page.evaluate(_OPEN, [workflow, name])

    def complaints(self):
        """Broken nodes, script errors, toasts and dialogs since the workflow was opened."""
        return self.errors + self.page.locator(".p-toast-message, .p-dialog").all_inner_texts()

    def set(self, kind, name, value):
        self.page.evaluate(_SET, [kind, name, value])

    def run(self):
        return self.server.finish(self.page.evaluate(_QUEUE))

    def screenshot(self, path):
        """The whole graph, once its pictures have arrived."""
        self.page.wait_for_function(_SHOWN, polling=200)
        area = self.page.evaluate(_FRAME)
        self.page.wait_for_timeout(700)  # notes are page elements, which follow the canvas later
        self.page.screenshot(path=path, clip=area)


@contextmanager
def editing(server, size=(1000, 700)):
    server.ask("/api/settings", _SETTINGS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        page.set_default_timeout(1000 * PATIENCE)
        page.route(lambda url: not url.startswith(server.url), lambda route: route.abort())
        page.goto(server.url)
        page.wait_for_function(_READY, polling=200)
        page.wait_for_function("() => app.extensionManager.workflow.activeWorkflow", polling=200)
        yield Editor(server, page)
        browser.close()
