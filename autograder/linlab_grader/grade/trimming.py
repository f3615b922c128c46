"""Cut a graded notebook's output as the course's nbgrader settings ask. No mark depends on it."""

import json

from nbformat import from_dict
from nbgrader.preprocessors import IgnorePattern, LimitOutput

from linlab_grader.base.files import Files
from linlab_grader.course.course import Course


def trimmed(course: Course, graded: Files) -> Files:
    kinds = [kind for kind in (IgnorePattern, LimitOutput) if course.config.get(kind.__name__)]

    def trim(content: bytes) -> bytes:
        notebook = from_dict(json.loads(content))
        for kind in kinds:
            notebook, _ = kind(config=course.config)(notebook, {})
        return json.dumps(notebook, ensure_ascii=False).encode()

    return {n: trim(c) if kinds and n.endswith(".ipynb") else c for n, c in graded.items()}
