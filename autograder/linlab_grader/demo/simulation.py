"""Simulated students, whose work is right, mistaken, blank or runaway in known ways."""

import ast
import inspect
import json
import random
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from linlab_grader.assignment.plan import exercises_of
from linlab_grader.base.files import write_files
from linlab_grader.checks import Exercise
from linlab_grader.course.course import Course

RUNAWAYS = {
    "loops": "while True:\n    pass",
    "exits": "import os\nos._exit(1)",
    "hoards memory": "return np.ones((100_000, 100_000))",
    "crashes": "import ctypes\nctypes.string_at(0)",
}
_WRITTEN = "A simulated answer: it depends on how much the largest errors should count."


@dataclass(frozen=True)
class SimulatedAnswer:
    kind: str  # "right", "blank", a mistake's id, or a key of RUNAWAYS
    source: str | None  # None leaves the cell as it was handed out


def simulate_class(
    course: Course, assignment: str, size: int, runaways: bool = True
) -> Iterator[tuple[str, dict[str, SimulatedAnswer]]]:
    """Write each student's notebook into submitted/, and yield what they did for each exercise."""
    name = f"{assignment}.ipynb"
    released = (course.release(assignment) / name).read_bytes()
    solved = _answer_cells(json.loads((course.source(assignment) / name).read_bytes()))
    mistakes = {e.name: _mistaken(e) for e in exercises_of(course, assignment)}
    rng, pending = random.Random(assignment), list(RUNAWAYS) if runaways else []
    for number in range(1, size + 1):
        student = f"simulated{number:04}"
        skill = 0.0 if number % 25 == 0 else rng.betavariate(4, 1)
        work = {e: _attempt(rng, skill, solved[e], wrong) for e, wrong in mistakes.items()}
        if pending and number % 10 == 3:
            kind, exercise = pending.pop(), rng.choice(list(work))
            body = textwrap.indent(RUNAWAYS[kind], "    ")
            work[exercise] = SimulatedAnswer(kind, f"def {exercise}(*args):\n{body}")
        sources = {cell: _WRITTEN for cell in solved if rng.random() < skill}
        sources = {cell: text for cell, text in sources.items() if cell not in work}
        sources |= {e: f"# {student}\n{a.source}" for e, a in work.items() if a.source}
        write_files(course.submitted(assignment, student), {name: fill_in(released, sources)})
        yield student, work


def fill_in(notebook: bytes, sources: dict[str, str]) -> bytes:
    """The notebook, with these texts in the cells that have these grade ids."""
    document = json.loads(notebook)
    for cell in document["cells"]:
        grade_id = cell["metadata"].get("nbgrader", {}).get("grade_id")
        cell["source"] = sources.get(grade_id, cell["source"])
    return json.dumps(document, indent=1).encode()


def _answer_cells(document: dict) -> dict[str, str]:
    flagged = [(cell["metadata"].get("nbgrader", {}), cell) for cell in document["cells"]]
    texts = {f["grade_id"]: "".join(cell["source"]) for f, cell in flagged if f.get("solution")}
    return {id: re.sub(r"\n *### (BEGIN|END) SOLUTION", "", text) for id, text in texts.items()}


def _attempt(
    rng: random.Random, skill: float, solution: str, wrong: list[SimulatedAnswer]
) -> SimulatedAnswer:
    if rng.random() < skill:
        return SimulatedAnswer("right", solution)
    if not skill or not wrong or rng.random() < 0.2:
        return SimulatedAnswer("blank", None)
    return rng.choices(wrong, [1 / rank**1.5 for rank in range(1, len(wrong) + 1)])[0]


def _mistaken(exercise: Exercise) -> list[SimulatedAnswer]:
    """The known mistakes that need nothing but NumPy, as a student would have typed them."""
    attempts = []
    for mistake in exercise.mistakes:
        node = ast.parse(textwrap.dedent(inspect.getsource(mistake.function))).body[0]
        if isinstance(node, ast.FunctionDef):
            node.name, node.decorator_list = exercise.name, []
            names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            used = inspect.getclosurevars(mistake.function).nonlocals.keys() | (
                names & mistake.function.__globals__.keys()
            )
            if used <= {"np"}:
                attempts.append(SimulatedAnswer(mistake.id, ast.unparse(node)))
    return attempts
