"""JupyterLab on a learner's folder, without the instructor's menus."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

_NBGRADER_SERVICES = ("formgrader", "validate_assignment", "assignment_list", "course_list")


def run_lab(folder: Path, first: Path | None, browser: bool, port: int | None) -> None:
    """Returns when the learner stops it. Without `first`, it reopens what they last had open."""
    from jupyterlab.labapp import LabApp

    services = {f"nbgrader.server_extensions.{name}": False for name in _NBGRADER_SERVICES}
    options = [
        f"--ServerApp.root_dir={folder}",
        f"--ServerApp.jpserver_extensions={services | {'jupyterlab': True}}",
        "--allow-root",  # in a container there is often no other user
    ]
    if first:
        options += [f"--LabApp.default_url=/lab/tree/{quote(first.relative_to(folder).as_posix())}"]
    if not browser:
        options.append("--no-browser")
    if port:
        options.append(f"--port={port}")
    os.chdir(folder)
    server = LabApp.initialize_server(options)
    server.web_app.settings["page_config_hook"] = _without_distractions
    server.start()


def _without_distractions(handler: object, page: dict[str, Any]) -> dict[str, Any]:
    extensions = [e for e in page["federated_extensions"] if e["name"] != "@jupyter/nbgrader"]
    disabled = [*page.get("disabledExtensions", []), "@jupyterlab/apputils-extension:announcements"]
    return page | {"federated_extensions": extensions, "disabledExtensions": disabled}
