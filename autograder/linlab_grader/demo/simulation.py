"""Simulated students, whose work is right, mistaken, blank or runaway in known ways."""

import ast
import inspect
import json
import random
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from linlab_grader.assignment.plan import checks_of
from linlab_grader.base.files import write_files
from linlab_grader.checks import Exercise, Question, Value
from linlab_grader.course.course import Course
from linlab_kit.samples import EXAMPLE_ID, ID_VARIABLE

RUNAWAYS = {
    "loops": "while True:\n    pass",
    "exits": "import os\nos._exit(1)",
    "hoards memory": "return np.ones((100_000, 100_000))",
    "crashes": "import ctypes\nctypes.string_at(0)",
}
_WRITTEN = "A simulated answer: it depends on how much the largest errors should count."


@dataclass(frozen=True)
class SimulatedAnswer:
    kind: str  # "right", "blank", "wrong", a mistake's id, or a key of RUNAWAYS
    source: str | None  # None leaves the cell as it was handed out


def simulate_class(
    course: Course, assignment: str, size: int, runaways: bool = True
) -> Iterator[tuple[str, dict[str, SimulatedAnswer]]]:
    """Write each student's notebook into submitted/, and yield what they did for each exercise."""
    name = f"{assignment}.ipynb"
    released = (course.release(assignment) / name).read_bytes()
    solved = _answer_cells(json.loads((course.source(assignment) / name).read_bytes()))
    exercises = [e for e in checks_of(course, assignment).exercises if e.is_marked]
    questions = [e for e in exercises if isinstance(e, Question)]
    mistakes = {e.name: _mistaken(e, released.decode()) for e in exercises if e not in questions}
    functions = [e.name for e in exercises if e.kind.is_definition]
    rng, pending = random.Random(assignment), list(RUNAWAYS) if runaways else []
    for number in range(1, size + 1):
        student = f"simulated{number:04}"
        skill = 0.0 if number % 25 == 0 else rng.betavariate(4, 1)
        work = {e: _attempt(rng, skill, solved[e], wrong) for e, wrong in mistakes.items()}
        work |= {question.name: _guess(rng, skill, question, student) for question in questions}
        if pending and functions and number % 10 == 3:
            kind, exercise = pending.pop(), rng.choice(functions)
            body = textwrap.indent(RUNAWAYS[kind], "    ")
            work[exercise] = SimulatedAnswer(kind, f"def {exercise}(*args):\n{body}")
        sources = {cell: _WRITTEN for cell in solved if rng.random() < skill}
        sources = {cell: text for cell, text in sources.items() if cell not in work}
        sources |= {e: f"# {student}\n{a.source}" for e, a in work.items() if a.source}
        sources.pop(ID_VARIABLE, None)
        notebook = with_id(fill_in(released, sources), student)
        write_files(course.submitted(assignment, student), {name: notebook})
        yield student, work


def fill_in(notebook: bytes, sources: dict[str, str]) -> bytes:
    """The notebook, with these texts in the cells that have these grade ids."""
    document = json.loads(notebook)
    for cell in document["cells"]:
        grade_id = cell["metadata"].get("nbgrader", {}).get("grade_id")
        cell["source"] = sources.get(grade_id, cell["source"])
    return json.dumps(document, indent=1).encode()


def with_id(notebook: bytes, student_id: str) -> bytes:
    """The notebook, with this id typed in place of the lesson's example."""
    example, own = (json.dumps(f'{ID_VARIABLE} = "{id}"')[1:-1] for id in (EXAMPLE_ID, student_id))
    return notebook.replace(example.encode(), own.encode())


def _answer_cells(document: dict) -> dict[str, str]:
    flagged = [(cell["metadata"].get("nbgrader", {}), cell) for cell in document["cells"]]
    texts = {f["grade_id"]: "".join(cell["source"]) for f, cell in flagged if f.get("solution")}
    return {id: re.sub(r"(^|\n) *### (BEGIN|END) SOLUTION", "", text) for id, text in texts.items()}


def _attempt(
    rng: random.Random, skill: float, solution: str, wrong: list[SimulatedAnswer]
) -> SimulatedAnswer:
    if rng.random() < skill:
        return SimulatedAnswer("right", solution)
    if not skill or not wrong or rng.random() < 0.2:
        return SimulatedAnswer("blank", None)
    return rng.choices(wrong, [1 / rank**1.5 for rank in range(1, len(wrong) + 1)])[0]


def _guess(rng: random.Random, skill: float, question: Question, student: str) -> SimulatedAnswer:
    right, kind = question.sheet_for(student).groups[0].cases[0].expected, question.kind
    if rng.random() < skill:
        typed = (sorted(right) if kind.several else min(right)) if kind.options else right
        return SimulatedAnswer("right", f"{question.name} = {typed!r}")
    wrong = [option for option in kind.options if option not in right] if kind.options else [-1e9]
    if not (skill and wrong):
        return SimulatedAnswer("blank", None)
    return SimulatedAnswer("wrong", f"{question.name} = {rng.choice(wrong)!r}")


def _mistaken(exercise: Exercise, lesson_code: str) -> list[SimulatedAnswer]:
    """The known mistakes that need only the lesson's imports, as a student would type them."""
    attempts = []
    for mistake in exercise.mistakes:
        if not inspect.isfunction(mistake.function):
            continue
        node = ast.parse(textwrap.dedent(inspect.getsource(mistake.function))).body[0]
        if isinstance(node, ast.FunctionDef):
            node.name, node.decorator_list = exercise.name, []
            names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            used = inspect.getclosurevars(mistake.function).nonlocals.keys() | (
                names & mistake.function.__globals__.keys()
            )
            source = ast.unparse(node)
            if isinstance(exercise, Value):
                source += (
                    f"\n\n{exercise.name} = {exercise.name}({', '.join(exercise.parameters())})"
                )
            if used <= {"np", *(name for name in ("pd", "plt") if f" as {name}" in lesson_code)}:
                attempts.append(SimulatedAnswer(mistake.id, source))
    return attempts
