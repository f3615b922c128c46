"""A Jupyter server extension that keeps a running formgrader true to the gradebook.

Installing linlab enables it, so it also serves courses whose nbgrader_config.py does not name it.
"""

import re
from typing import Any

from tornado.httputil import HTTPHeaders, HTTPServerRequest
from tornado.web import OutputTransform

_MARKING_PAGE = re.compile(r"/formgrader/submissions/\w+/$")
# The formgrader shows nothing when a save fails, as one does once the answer has been replaced.
_ALERT = b"""<script>$(document).ajaxError(function (event, response, request) {
  if (request.type === "PUT") alert(
    "That was not saved. The answer may have changed since you opened it. Reload this page.");
});</script></body>"""


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    class Fresh(OutputTransform):
        """Tornado makes one for each request, before its handler runs."""

        def __init__(self, request: HTTPServerRequest) -> None:
            self._is_marking_page = bool(_MARKING_PAGE.search(request.path))
            # The formgrader keeps one session for life, and with it each row as it first read it.
            if gradebook := server.web_app.settings.get("nbgrader_gradebook"):
                gradebook.db.remove()

        def transform_first_chunk(
            self, status_code: int, headers: HTTPHeaders, chunk: bytes, finishing: bool
        ) -> tuple[int, HTTPHeaders, bytes]:
            if self._is_marking_page and finishing and status_code == 200:
                chunk = _ALERT.join(chunk.rsplit(b"</body>", 1))
                headers["Content-Length"] = str(len(chunk))
            return status_code, headers, chunk

    server.web_app.transforms.insert(0, Fresh)  # ahead of any compression
