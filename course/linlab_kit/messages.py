"""What `check` says, as one message that reads well both in JupyterLab and as plain text."""

import html
import inspect
import re
import sys
import textwrap
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from linlab_kit.marking.arguments import Formula, Rng
from linlab_kit.marking.compare import Problem
from linlab_kit.marking.plain import Opaque
from linlab_kit.marking.verdict import Verdict

PASSED, WRONG, WAITING = "#009E73", "#D55E00", "#8A8A8A"
OVERWRITTEN = Problem(
    "This name no longer holds a function.",
    "A line such as `rmse = rmse(y, t)` overwrites it. Run the cell that defines it again.",
)


@dataclass
class Message:
    colour: str
    title: str
    lines: list[str] = field(default_factory=list)
    example: str = ""

    def __repr__(self) -> str:
        body = "\n".join([*self.lines, self.example]).strip()
        return f"{self.title}\n{textwrap.indent(body, '  ')}".strip()

    def _repr_html_(self) -> str:
        parts = [f"<b>{_markup(self.title)}</b>", *(f"<div>{_markup(x)}</div>" for x in self.lines)]
        if self.example:
            summary = '<summary style="cursor:pointer">An input where it fails</summary>'
            parts.append(f"<details>{summary}<pre>{html.escape(self.example)}</pre></details>")
        style = f"border-left:4px solid {self.colour};padding:.4em .8em;line-height:1.6"
        return f'<div class="tex2jax_ignore" style="{style}">{"".join(parts)}</div>'


def _markup(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def show(message: Message) -> None:
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        ipython.display.display(message)
    else:
        print(message)


def not_offered(package: str) -> str:
    advice = "Use NumPy and the standard library."
    return f"Warning: the grader does not have `{package}`, so this would fail there. {advice}"


def too_slow(seconds: float, allowed: float) -> list[str]:
    """Warns at half of the allowance, since the grader may be the slower machine."""
    limit = f"the grader stops it after {allowed:g} s"
    return [f"Warning: this took {seconds:.1f} s, and {limit}."] if seconds > allowed / 2 else []


def of_verdict(verdict: Verdict, warnings: list[str]) -> Message:
    name, problem = verdict.sheet.name, verdict.problem
    if problem is None:
        title = f"✓ `{name}` passes: {_points(verdict)}."
        return Message(WRONG if warnings else PASSED, title, warnings)
    if verdict.blank:
        return Message(WAITING, f"… `{name}`: not yet.", [problem.hint])
    lines = [f"{problem.what} {problem.detail}".strip(), f"Hint: {problem.hint}"]
    if any(verdict.passed):
        groups = zip(verdict.sheet.groups, verdict.passed, strict=True)
        lines += [group_line(group.name, passed, group.points) for group, passed in groups]
    title = f"✗ `{name}` is not right yet: {_points(verdict)}."
    return Message(WRONG, title, lines + warnings, _example(verdict))


def group_line(name: str, passed: bool, points: float) -> str:
    line = f"{'✓' if passed else '✗'} {name}"
    return f"{line}: {points if passed else 0:g} of {points:g}" if points else line


def summary(verdicts: list[Verdict]) -> Message:
    score, points = sum(v.score for v in verdicts), sum(v.sheet.points for v in verdicts)
    lines = [
        f"… `{v.sheet.name}`: not yet"
        if v.blank
        else f"{'✗' if v.problem else '✓'} `{v.sheet.name}`: {_points(v)}"
        for v in verdicts
    ]
    title = f"{score:g} of {points:g} points for code. Written answers are marked by hand."
    return Message(WAITING if any(v.problem for v in verdicts) else PASSED, title, lines)


def not_an_exercise(given: Any, names: list[str]) -> Message:
    if callable(given):
        return Message(WRONG, "That is not an exercise of this lesson.", [", ".join(names)])
    lines = [f"Write `check({names[0]})`, with no brackets after the name.", OVERWRITTEN.hint]
    return Message(WRONG, "`check` needs the function itself.", lines)


def source_of(function: Any) -> str:
    try:
        return textwrap.dedent(inspect.getsource(function))
    except OSError:  # typed at a plain prompt
        return ""


def _points(verdict: Verdict) -> str:
    points = verdict.sheet.points
    if not points:
        return "optional"
    return f"{verdict.score:g} of {points:g} point{'' if points == 1 else 's'}"


def _example(verdict: Verdict) -> str:
    if verdict.trial is None:
        return ""
    case, outcome = verdict.trial.case, verdict.trial.outcome
    rows = list(zip(verdict.sheet.parameters, case.args, strict=False))
    if not outcome.error:
        rows.append(("yours", outcome.value))
    if case.rule == "same_values":
        rows.append(("right", case.expected))
    lines = [f"Group: {verdict.trial.group}", *(_labelled(label, v) for label, v in rows)]
    return "\n".join(lines + ([f"It printed:\n{outcome.printed}"] if outcome.printed else []))


def _labelled(label: str, value: Any) -> str:
    return f"{label} = " + _brief(value).replace("\n", "\n" + " " * (len(label) + 3))


def _brief(value: Any) -> str:
    if isinstance(value, tuple):
        return "(" + ",\n".join(map(_brief, value)).replace("\n", "\n ") + ")"
    if isinstance(value, np.ndarray):
        return np.array2string(value, precision=5, threshold=24, edgeitems=2, separator=", ")
    if isinstance(value, Rng):
        return f"np.random.default_rng({value.seed})"
    if isinstance(value, Formula):
        constants = [_labelled(name, constant) for name, constant in value.constants.items()]
        return "\n".join([f"lambda w: {value.expression}", *constants])
    if isinstance(value, Opaque):
        return value.kind
    return f"{value:.10g}" if isinstance(value, float) else textwrap.shorten(repr(value), 200)
