"""The shipped lessons, their solutions, and ways to change a solution a little."""

import ast
import copy
import runpy
import textwrap
from functools import cache
from pathlib import Path

import nbformat
import numpy as np

from linlab_grader.checks.lesson import load_checks
from linlab_kit.kinds.kind import Work
from linlab_kit.needs import Ran, lines_of

ROOT = Path(__file__).parents[2]
LESSONS = sorted(path.name.partition(".")[0] for path in ROOT.glob("source/*.checks.py"))


@cache
def notebook(lesson):
    return nbformat.read(ROOT / "source" / lesson / f"{lesson}.ipynb", 4)


@cache
def exercises(lesson):
    return {e.name: e for e in load_checks(ROOT / "source" / f"{lesson}.checks.py").exercises}


@cache
def sheet(lesson, name, seed):
    return exercises(lesson)[name].record(seed)


@cache
def bare_sheet(lesson, name, seed):
    """The same cases and marks, without the known mistakes, which take most of the time."""
    exercise = copy.copy(exercises(lesson)[name])
    exercise.mistakes = []
    return exercise.record(seed)


@cache
def other_answers(lesson):
    """The file in lessons/ that holds RIGHT, WRONG and EQUIVALENT for this lesson."""
    return runpy.run_path(str(Path(__file__).parent / "lessons" / f"test_{lesson}.py"))


def prose(lesson):
    cells = [cell.source for cell in notebook(lesson).cells if cell.cell_type == "markdown"]
    return " ".join(" ".join(cells).split())


def definitions(lesson):
    """The solution's top-level imports, functions and classes, given ones included."""
    for cell in notebook(lesson).cells:
        if cell.cell_type == "code" and "illustration" not in cell.metadata.get("tags", []):
            kinds = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom
            yield from (node for node in ast.parse(cell.source).body if isinstance(node, kinds))


@cache
def _compiled(lesson):
    return compile(ast.Module([*definitions(lesson)], []), lesson, "exec")


def solved(lesson, *more):
    """A namespace that holds the lesson's solutions, and then the statements `more`."""
    namespace = {"np": np, "__name__": "__main__"}
    exec(_compiled(lesson), namespace)
    exec(compile(ast.Module([*more], []), lesson, "exec"), namespace)
    return namespace


def answer(lesson, name, source=""):
    """What the judge would call for this text in the answer's cell, or else for the solution.

    For a function, a `lambda` will do.
    """
    source, exercise = textwrap.dedent(source).strip(), exercises(lesson)[name]
    source = f"{name} = {source}" if source.startswith("lambda") else source
    if exercise.kind.is_definition:
        return exercise.adapted(solved(lesson, *ast.parse(source).body)[name])
    *above, own = _cells_up_to(lesson, name)
    ran = tuple(Ran(line.source, line.index, True) for line in lines_of([*above, source or own]))
    return exercise.kind.as_function(name, None, Work({}, ran))


def _cells_up_to(lesson, name):
    cells = [cell for cell in notebook(lesson).cells if cell.cell_type == "code"]
    ids = [cell.metadata.get("nbgrader", {}).get("grade_id") for cell in cells]
    kept = cells[: ids.index(name) + 1]
    return [cell.source for cell in kept if "illustration" not in cell.metadata.get("tags", [])]


_OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
_PAIRS = "mean/sum min/max argmin/argmax minimum/maximum zeros/ones sin/cos std/var floor/ceil"
_TWINS = {a: b for pair in _PAIRS.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}


def _edited(node, **fields):
    return type(node)(**dict(ast.iter_fields(node)) | fields)


def _variants(node, parameters):
    match node:
        case ast.BinOp(left, op, right):
            yield from (_edited(node, op=other()) for other in _OPERATORS.get(type(op), []))
            yield from (left, right)
        case ast.AugAssign(_, op, _):
            yield from (_edited(node, op=other()) for other in _OPERATORS.get(type(op), []))
        case ast.Compare(_, [op], _):
            yield from (_edited(node, ops=[other()]) for other in _OPERATORS.get(type(op), []))
        case ast.UnaryOp(_, operand) | ast.Attribute(operand, "T"):
            yield operand
        case ast.Attribute(_, name) if name in _TWINS:
            yield _edited(node, attr=_TWINS[name])
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Name(name, ast.Load()) if name in parameters:
            yield from (_edited(node, id=other) for other in parameters if other != name)
        case ast.Call(_, args, keywords):
            yield from args[:1] if len(args) == 1 else []
            yield from (
                _edited(node, keywords=[k for k in keywords if k is not x]) for x in keywords
            )


def mutants(lesson, name):
    """Each small change to a solution: the line as it then reads, and the changed text."""
    exercise = exercises(lesson)[name]
    if exercise.kind.is_definition:
        original = [node for node in definitions(lesson) if getattr(node, "name", "") == name][-1]
    else:
        original = ast.parse(_cells_up_to(lesson, name)[-1])
    is_function = isinstance(original, ast.FunctionDef)
    parameters = [each.arg for each in original.args.args] if is_function else []
    before = ast.unparse(original).splitlines()
    for node in (part for statement in original.body for part in ast.walk(statement)):
        for variant in _variants(node, parameters):
            mutant = copy.deepcopy(original, {id(node): variant})
            after = ast.unparse(ast.fix_missing_locations(mutant))
            changed = [line.strip() for line in after.splitlines() if line not in before]
            if changed:
                yield changed[0], after
