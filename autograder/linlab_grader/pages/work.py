"""A notebook's cells as our pages show them: text, code, and what the code printed and drew."""

import base64
import itertools
import mimetypes
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markupsafe import Markup

from linlab_grader.assignment.building import build
from linlab_grader.assignment.plan import Plan
from linlab_grader.course.course import Course
from linlab_grader.notebooks.master import Master
from linlab_grader.notebooks.prose import as_typed, data_address, prose
from linlab_grader.notebooks.reading import Cell, read_notebook
from linlab_grader.records.graded_notebooks import read_graded

MAX_PICTURE_MB = 5
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_FOLDERS = re.compile(r"""(?:^|(?<=File )|(?<=["'(]))~?/[^\n"':]{0,300}/(?=[\w.-]+\.py\b)""", re.M)


@dataclass(frozen=True)
class Output:
    text: str = ""
    picture: str | None = None
    error: str = ""  # the exception's type


@dataclass(frozen=True)
class Shown:
    cell: Cell
    folder: Path | None  # where the pictures that its text names lie
    outputs: list[Output] = field(default_factory=list)

    @property
    def html(self) -> Markup:
        """A markdown or raw cell as HTML."""
        if self.cell.kind == "raw":
            return Markup(as_typed(self.cell.source))
        return Markup(prose(self.cell.source, self.cell.attachments, self._embedded))

    def _embedded(self, name: str) -> str | None:
        if self.folder is None:
            return None
        path = self.folder / name
        try:
            if path.stat().st_size > MAX_PICTURE_MB * 2**20:
                return None
            content = base64.b64encode(path.read_bytes()).decode()
        except OSError:
            return None
        return data_address({str(mimetypes.guess_type(name)[0]): content})


def graded_cells(course: Course, assignment: str, student: str, notebook: str) -> list[Shown]:
    """Empty if that notebook was not handed in. Test cells still hold their hidden tests."""
    folder = course.autograded(assignment, student)
    pairs = zip(*read_graded(course, assignment, student, notebook), strict=True)
    return [Shown(cell, folder, list(map(_output, outputs))) for cell, outputs in pairs]


def handed_out(course: Course, assignment: str, masters: list[Master]) -> dict[str, list[Cell]]:
    """Each notebook as students got it.

    `Master.released` will not do: where release/ has gone, it falls back on the source's text.
    """
    paths = {m.name: course.release(assignment) / f"{m.name}.ipynb" for m in masters}
    if all(path.is_file() for path in paths.values()):
        return {name: read_notebook(path.read_bytes()).cells for name, path in paths.items()}
    files = build(course, assignment).files
    return {name: read_notebook(files[path.name]).cells for name, path in paths.items()}


def given_texts(course: Course, plan: Plan) -> set[str]:
    notebooks = handed_out(course, plan.assignment, plan.masters)
    return {cell.source.strip() for cells in notebooks.values() for cell in cells}


def last_prompt(before: list[Cell], master: Master) -> list[Cell]:
    """The last run of the instructor's text before the answer cell."""

    def is_text(cell: Cell) -> bool:
        tracked = master.cells.get(cell.grade_id)
        return cell.kind != "code" and not (tracked and (tracked.solution or tracked.task))

    backwards = itertools.dropwhile(lambda cell: not is_text(cell), reversed(before))
    return list(itertools.takewhile(is_text, backwards))[::-1]


def _output(output: dict[str, Any]) -> Output:
    if output["output_type"] == "error":
        return Output(_cleaned("\n".join(output["traceback"])), error=output["ename"])
    data = output.get("data", {})
    if picture := data_address(data):
        return Output(picture=picture)
    if drawing := "".join(data.get("image/svg+xml", "")):  # inside <img>, it can run no script
        encoded = base64.b64encode(drawing.encode()).decode()
        return Output(picture=f"data:image/svg+xml;base64,{encoded}")
    return Output(_cleaned("".join(output.get("text") or data.get("text/plain", ""))))


def _cleaned(text: str) -> str:
    """Tracebacks and warnings name Python files by their folders on the instructor's machine."""
    return _FOLDERS.sub("", _COLOURS.sub("", text))
