"""What `check` says, as one message that reads well both in JupyterLab and as plain text."""

import html
import linecache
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
from linlab_kit.written import STUB

PASSED, WRONG, WAITING = "#009E73", "#D55E00", "#8A8A8A"
_PRINTED_LINES = 10
_MOST_NUMBERS = 10_000  # no input of a lesson has more, but a wrong result may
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
    printed: str = ""

    def __repr__(self) -> str:
        body = "\n".join(filter(None, [*self.lines, self.printed, self.example]))
        return f"{self.title}\n{textwrap.indent(body, '  ')}".strip()

    def _repr_html_(self) -> str:
        parts = [f"<b>{_markup(self.title)}</b>", *(f"<div>{_markup(x)}</div>" for x in self.lines)]
        if self.printed:
            parts.append(f"<pre>{html.escape(self.printed)}</pre>")
        if self.example:
            summary = '<summary style="cursor:pointer">An input where it fails</summary>'
            text = f'<pre style="max-height:30em;overflow:auto">{html.escape(self.example)}</pre>'
            parts.append(f"<details>{summary}{text}</details>")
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


def did_not_run(name: str, error: str) -> Problem:
    return Problem(
        f"The cell that defines `{name}` did not run: it stopped with {error}.",
        f"An older `{name}` is still in memory. Mend that cell, and run it again.",
    )


def interrupted(file: str, line: int) -> Message:
    where = f" on line {line}: `{linecache.getline(file, line).strip()}`" if line else "."
    return Message(WAITING, f"… The check was interrupted{where}")


def of_verdict(verdict: Verdict) -> Message:
    name, problem, printed = verdict.sheet.name, verdict.problem, _first_prints(verdict.printed)
    warnings = _nearly_too_slow(verdict.slowest, verdict.sheet.seconds)
    if problem is None:
        title = f"✓ `{name}` passes: {_points(verdict)}."
        return Message(WRONG if warnings else PASSED, title, warnings, printed=printed)
    if verdict.blank:
        return Message(WAITING, f"… `{name}`: not yet.", [problem.hint])
    lines = [f"{problem.what} {problem.detail}".strip(), f"Hint: {problem.hint}"]
    if any(verdict.passed):
        groups = zip(verdict.sheet.groups, verdict.passed, strict=True)
        lines += [group_line(group.name, passed, group.points) for group, passed in groups]
    title = f"✗ `{name}` is not right yet: {_points(verdict)}."
    return Message(WRONG, title, lines + warnings, _example(verdict), printed)


def _nearly_too_slow(seconds: float, allowed: float) -> list[str]:
    if seconds <= allowed / 2:
        return []
    risk = f"The limit is {allowed:g} s, and the grader may be a slower machine."
    return [f"Warning: one call took {seconds:.1f} s. {risk}"]


def _first_prints(printed: str) -> str:
    lines = printed.splitlines()
    if len(lines) > _PRINTED_LINES:
        lines[_PRINTED_LINES:] = ["…"]
    return "\n".join(["It printed:", *lines]) if lines else ""


def group_line(name: str, passed: bool, points: float) -> str:
    line = f"{'✓' if passed else '✗'} {name}"
    return f"{line}: {points if passed else 0:g} of {points:g}" if points else line


def summary(verdicts: list[Verdict], may_earn_more: dict[str, str], blank: int | None) -> Message:
    """`blank` counts the written answers that are still to do, where that is known."""
    score, points = sum(v.score for v in verdicts), sum(v.sheet.points for v in verdicts)
    lines = [_summary_line(v, may_earn_more.get(v.sheet.name, "")) for v in verdicts]
    how = "Double-click it, type your answer, press Shift+Enter, and save."
    if blank is None:
        lines.append(f"Does a cell still say {STUB}? {how}")
    elif blank:
        cells = "1 cell still says" if blank == 1 else f"Each of {blank} cells still says"
        lines.append(f"… {cells} {STUB} in the saved notebook. {how}")
    title = f"{score:g} of {points:g} points for code. Written answers are marked by hand."
    finished = not blank and not any(v.problem for v in verdicts)
    return Message(
        PASSED if finished else WAITING, f"At least {title}" if may_earn_more else title, lines
    )


def _summary_line(verdict: Verdict, may_earn_more: str) -> str:
    name, problem = verdict.sheet.name, verdict.problem
    if problem is None:
        return f"✓ `{name}`: {_points(verdict)}"
    if verdict.blank and not may_earn_more:
        return f"… `{name}`: not yet"
    return f"✗ `{name}`: {_points(verdict)}. {may_earn_more or problem.what}"


def not_an_exercise(given: Any, names: list[str]) -> Message:
    if callable(given):
        return Message(WRONG, "That is not an exercise of this lesson.", [", ".join(names)])
    lines = [f"Write `check({names[0]})`, with no brackets after the name.", OVERWRITTEN.hint]
    return Message(WRONG, "`check` needs the function itself.", lines)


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
    to_call = f"from linlab_kit import failing_input\n{verdict.sheet.name}(*failing_input())"
    return "\n".join([*lines, "", "To call your function on this input, run:", to_call])


def _labelled(label: str, value: Any) -> str:
    return f"{label} = " + _in_full(value).replace("\n", "\n" + " " * (len(label) + 3))


def _in_full(value: Any) -> str:
    if isinstance(value, tuple):
        return "(" + ",\n".join(map(_in_full, value)).replace("\n", "\n ") + ")"
    if isinstance(value, np.ndarray):
        return np.array2string(value, precision=5, threshold=_MOST_NUMBERS, separator=", ")
    if isinstance(value, Rng):
        return f"np.random.default_rng({value.seed})"
    if isinstance(value, Formula):
        constants = [_labelled(name, constant) for name, constant in value.constants.items()]
        return "\n".join([f"lambda w: {value.expression}", *constants])
    if isinstance(value, Opaque):
        return value.kind
    return f"{value:.10g}" if isinstance(value, float) else repr(value)[: 10 * _MOST_NUMBERS]
