"""The folder of the lesson whose checks file is being loaded, and the solutions in it."""

import ast
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from linlab_grader.base.errors import CourseError
from linlab_grader.notebooks.master import ILLUSTRATION
from linlab_kit.kinds.kind import Work
from linlab_kit.needs import Ran, lines_of
from linlab_kit.replay import Replay
from linlab_kit.statements import statements_of


@dataclass(frozen=True)
class SourceCell:
    source: str
    grade_id: str
    is_answer: bool
    is_illustration: bool


@dataclass
class LessonFolder:
    path: Path
    references: list[Callable[..., Any]] = field(default_factory=list)  # which must not be shipped

    @cached_property
    def notebooks(self) -> list[list[SourceCell]]:
        """The code cells of each."""
        return [[*_code_cells(path)] for path in sorted(self.path.glob("[!.]*.ipynb"))]

    def origin_of(self, variable: str, name: str) -> str:
        """The last statement that gives `variable` a value for the answer `name` to work from."""
        given = [cell for cell in self._cells_up_to(name) if not cell.is_answer]
        for statement in reversed([s for cell in given for s in statements_of(cell.source)]):
            if variable in statement.now.binds and statement.node:
                return ast.unparse(statement.node)
        raise CourseError(f"{name} is given `{variable}`, but no given cell above it sets that.")

    def solution(self, name: str, origins: dict[str, str]) -> Callable[..., Any]:
        """From the given variables, it makes what the notebook's own solution calls `name`."""
        # A line that reads a function also needs all that the function reads.
        sources = [*(cell.source for cell in self._cells_up_to(name)), f"_solution = {name}"]
        ran = tuple(Ran(line.source, line.index, True) for line in lines_of(sources))
        replay = Replay("_solution", origins, Work({}, ran))
        return lambda *given: replay.run({}, given)

    @contextmanager
    def entered(self) -> Iterator[None]:
        """As in its notebook, a solution finds the lesson's files and modules."""
        sys.path.insert(0, str(self.path))
        try:
            with chdir(self.path):
                yield
        finally:
            sys.path.remove(str(self.path))

    def _cells_up_to(self, name: str) -> list[SourceCell]:
        for cells in self.notebooks:
            for end, cell in enumerate(cells, 1):
                if cell.is_answer and cell.grade_id == name:
                    return [cell for cell in cells[:end] if not cell.is_illustration]
        raise CourseError(f"No notebook in {self.path} has an answer cell with the id {name}.")


def _code_cells(path: Path) -> Iterator[SourceCell]:
    try:
        for cell in json.loads(path.read_bytes())["cells"]:
            flags, tags = cell["metadata"].get("nbgrader", {}), cell["metadata"].get("tags", [])
            about = flags.get("grade_id", ""), flags.get("solution", False), ILLUSTRATION in tags
            if cell["cell_type"] == "code":
                yield SourceCell("".join(cell["source"]), *about)
    except (ValueError, LookupError, TypeError) as error:
        raise CourseError(f"{path} is not a notebook: {error!r}") from error


being_loaded = ContextVar[LessonFolder | None]("being_loaded", default=None)


def present_folder() -> LessonFolder:
    return being_loaded.get() or LessonFolder(Path.cwd())


def lesson_file(name: str) -> Path:
    """The path of a file in the lesson's folder."""
    return present_folder().path / name
