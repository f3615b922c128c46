"""A Jupyter server extension that keeps a running formgrader true to the gradebook, and readable.

Installing linlab enables it, so it also serves courses whose nbgrader_config.py does not name it.
"""

import html
import json
import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import unquote

from tornado.httputil import HTTPHeaders, HTTPServerRequest
from tornado.web import OutputTransform

Settings = dict[str, Any]  # the server's

_MARKING_PAGE = re.compile(r"/formgrader/submissions/(\w+)/$")
_SUBMISSIONS_PAGE = re.compile(r"/formgrader/manage_submissions/([^/]+)/?$")
_BUTTON = re.compile(r"/formgrader/api/.+/(autograde|assign|generate_feedback)$")
# The formgrader shows nothing when a save fails, as one does once the answer has been replaced.
_ALERT = """<script>$(document).ajaxError(function (event, response, request) {
  if (request.type === "PUT") alert(
    "That was not saved. The answer may have changed since you opened it. Reload this page.");
});</script>"""
_STYLE = """<style>
.text_cell_render :is(p, li, td, th) { unicode-bidi: plaintext; text-align: start !important; }
.text_cell_render :is(td, th) { padding: .2em .8em; border: 1px solid #ccc !important; }
textarea.comment { unicode-bidi: plaintext; }
</style>"""
_LATE = """<div class="alert alert-warning" id="late-penalty"><b>Late penalty:</b> {}.
The totals here leave it out. <code>linlab feedback</code> and <code>linlab export</code> work it
out again from the marks, and take it off.</div>"""


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    class Fresh(OutputTransform):
        """Tornado makes one for each request, before its handler runs."""

        def __init__(self, request: HTTPServerRequest) -> None:
            self._path = request.path
            # The formgrader keeps one session for life, and with it each row as it first read it.
            if gradebook := server.web_app.settings.get("nbgrader_gradebook"):
                gradebook.db.remove()

        def transform_first_chunk(
            self, status_code: int, headers: HTTPHeaders, chunk: bytes, finishing: bool
        ) -> tuple[int, HTTPHeaders, bytes]:
            if finishing and status_code == 200 and (mend := _mender_for(self._path)):
                chunk = mend(chunk.decode(), server.web_app.settings).encode()
                headers["Content-Length"] = str(len(chunk))
            return status_code, headers, chunk

    server.web_app.transforms.insert(0, Fresh)  # ahead of any compression


def _mender_for(path: str) -> Callable[[str, Settings], str] | None:
    if found := _MARKING_PAGE.search(path):
        return partial(_marking_page, found[1])
    if found := _SUBMISSIONS_PAGE.search(path):
        return partial(_submissions_page, unquote(found[1]))
    return _without_traceback if _BUTTON.search(path) else None


def _marking_page(id: str, page: str, settings: Settings) -> str:
    notebook = settings["nbgrader_gradebook"].find_submission_notebook_by_id(id)
    page = f"{_STYLE}{_ALERT}</body>".join(page.rsplit("</body>", 1))
    penalty = notebook.late_submission_penalty
    return _with_penalties(
        page, '<div class="panel panel-default">', [f"{penalty:g}"] if penalty else []
    )


def _submissions_page(assignment: str, page: str, settings: Settings) -> str:
    from nbgrader import api  # every Jupyter server loads this file, and nbgrader is slow to import

    directory, penalties = settings["nbgrader_formgrader"].coursedir, defaultdict[str, float](float)
    with api.Gradebook(directory.db_url, directory.course_id) as gradebook:
        late = api.SubmittedNotebook.late_submission_penalty > 0
        for notebook in gradebook.db.query(api.SubmittedNotebook).filter(late):
            if notebook.assignment.name == assignment:
                penalties[notebook.student.id] += notebook.late_submission_penalty
    each = [f"{student} {penalty:g}" for student, penalty in sorted(penalties.items())]
    return _with_penalties(page, "<table", each)


def _with_penalties(page: str, before: str, penalties: list[str]) -> str:
    notice = _LATE.format(html.escape(", ".join(penalties))) if penalties else ""
    return page.replace(before, notice + before, 1)


def _without_traceback(reply: str, settings: Settings) -> str:
    """When linlab refuses, as it does unreadable work, the log already says why in plain words."""
    result = json.loads(reply)
    if result.get("log") and "\nlinlab_grader.base.errors.CourseError: " in result.get("error", ""):
        del result["error"]
    return json.dumps(result)
