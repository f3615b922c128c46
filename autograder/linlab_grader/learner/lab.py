"""JupyterLab on a learner's folder, without the instructor's menus."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from traitlets.config import Config

_NBGRADER_SERVICES = ("formgrader", "validate_assignment", "assignment_list", "course_list")


def run_lab(folder: Path, first: Path | None, browser: bool, port: int | None) -> None:
    """Returns when the learner stops it. Without `first`, it reopens what they last had open."""
    from jupyterlab.labapp import LabApp

    config = Config()
    config.ServerApp.root_dir = str(folder)
    config.ServerApp.allow_root = True  # in a container there is often no other user
    config.ServerApp.tornado_settings = {"page_config_hook": _without_nbgrader}
    config.ServerApp.jpserver_extensions = {
        **{f"nbgrader.server_extensions.{name}": False for name in _NBGRADER_SERVICES},
        "jupyterlab": True,
    }
    config.LabApp.news_url = None
    config.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
    if first:
        config.LabApp.default_url = f"/lab/tree/{quote(first.relative_to(folder).as_posix())}"
    if port:
        config.ServerApp.port = port
    os.chdir(folder)
    LabApp.launch_instance([] if browser else ["--no-browser"], config=config)


def _without_nbgrader(handler: object, page: dict[str, Any]) -> dict[str, Any]:
    extensions = [e for e in page["federated_extensions"] if e["name"] != "@jupyter/nbgrader"]
    return page | {"federated_extensions": extensions}
