"""ComfyUI's entry point."""

from typing import Any

WEB_DIRECTORY = "nodes/web"


async def comfy_entrypoint() -> Any:
    from .nodes import Extension  # here, because pytest imports this file without ComfyUI

    return Extension()
