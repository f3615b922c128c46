"""What a course's nbgrader_config.py says about each of the steps that linlab does its own way.

A setting that linlab cannot follow is refused by name. docs/nbgrader.md lists them all.
"""

import contextlib
from copy import deepcopy
from pathlib import Path
from typing import Any

from nbconvert.preprocessors import CSSHTMLHeaderPreprocessor
from nbgrader import preprocessors
from nbgrader.converters import Autograde, BaseConverter, GenerateAssignment, GenerateFeedback
from traitlets import import_item

from linlab_grader.base.errors import CourseError
from linlab_grader.base.files import list_files
from linlab_grader.course.course import Course

# Of `Execute`'s settings, those that change what runs. The others tune a kernel that is not used.
_EXECUTION = (
    *("extra_arguments", "force_raise_errors", "skip_cells_with_tag", "timeout_func"),
    *("on_cell_complete", "on_cell_error", "on_cell_execute", "on_cell_start"),
    *("on_notebook_complete", "on_notebook_error", "on_notebook_start"),
)
# Our pages show no hidden test or mark scheme, and no output that came of one, in any case.
_FEEDBACK_STEPS = {
    *(preprocessors.GetGrades, CSSHTMLHeaderPreprocessor, preprocessors.Execute),
    *(preprocessors.ClearHiddenTests, preprocessors.ClearMarkScheme),
}


class Conversion:
    """One of nbgrader's converters, as the course has set it up for an assignment."""

    def __init__(self, course: Course, kind: type[BaseConverter], assignment: str) -> None:
        self._course, self._kind, self._assignment = course, kind, assignment
        config = deepcopy(course.config)
        # The converter would import its exporter, and ours imports most of linlab.
        exporters = [
            config[section].pop("exporter_class", None) for section in kind.section_names()
        ]
        try:
            self.converter = kind(coursedir=course.directory, config=config)
            unmet = _UNMET[kind](self.converter)
        except Exception as error:
            raise CourseError(f"The settings of {kind.__name__} do not load: {error!r}") from error
        if any("linlab_grader." not in str(exporter) for exporter in exporters if exporter):
            unmet.append(f"{kind.__name__}.exporter_class")
        if unmet:
            raise CourseError(
                f"linlab cannot follow these settings of nbgrader_config.py: {', '.join(unmet)}. "
                "Remove them, or use stock nbgrader for this step."
            )

    def before(self, student: str, source: Path) -> None:
        self._call("pre_convert_hook", student, source)

    def after(self, student: str, source: Path, written: Path) -> None:
        sections = (self.converter.config[name] for name in self._kind.section_names())
        if any("permissions" in section for section in sections):
            for path in list_files(written).values():
                path.chmod(int(str(self.converter.permissions), 8))
        self._call("post_convert_hook", student, source)

    def _call(self, name: str, student: str, source: Path) -> None:
        """nbgrader goes on after a hook fails, but that hook may be what removes the answers."""
        if hook := getattr(self.converter, name):
            notebooks = sorted(map(str, source.glob("[!.]*.ipynb")))
            try:
                with contextlib.chdir(self._course.root):
                    hook(assignment=self._assignment, student=student, notebooks=notebooks)
            except Exception as error:
                setting = f"{self._kind.__name__}.{name}"
                raise CourseError(f"{setting} failed on {source}: {error!r}") from error


def _classes(steps: list[Any]) -> set[Any]:
    return {import_item(step) if isinstance(step, str) else step for step in steps}


def _unmet_in_release(converter: Any) -> list[str]:
    recorded = any(
        isinstance(step, type) and issubclass(step, preprocessors.SaveCells)
        for step in _classes(converter.preprocessors)
    )
    return [] if recorded else ["GenerateAssignment.preprocessors without SaveCells"]


def _unmet_in_grading(converter: Any) -> list[str]:
    stock, unmet = Autograde(coursedir=converter.coursedir), []
    for name in ("sanitize_preprocessors", "autograde_preprocessors"):
        steps = _classes(getattr(stock, name))
        if _classes(getattr(converter, name)) != steps:
            unmet.append(f"Autograde.{name}")
        needed = steps & {getattr(preprocessors, name) for name in preprocessors.__all__}
        needed -= {preprocessors.IgnorePattern, preprocessors.LimitOutput}
        unmet += sorted(f"{s.__name__}.enabled" for s in needed if not s(parent=converter).enabled)
    ours, usual = preprocessors.Execute(parent=converter), preprocessors.Execute()
    unmet += [f"Execute.{n}" for n in _EXECUTION if getattr(ours, n) != getattr(usual, n)]
    return unmet + (
        [] if ours.kernel_name in ("", "python", "python3") else ["Execute.kernel_name"]
    )


def _unmet_in_feedback(converter: Any) -> list[str]:
    unmet = []
    if _classes(converter.preprocessors) - _FEEDBACK_STEPS:
        unmet.append("GenerateFeedback.preprocessors")
    html = converter.config.HTMLExporter
    if html.template_name not in ("feedback", "formgrade"):
        unmet.append("HTMLExporter.template_name")
    return unmet + (["HTMLExporter.template_file"] if "template_file" in html else [])


_UNMET = {
    GenerateAssignment: _unmet_in_release,
    Autograde: _unmet_in_grading,
    GenerateFeedback: _unmet_in_feedback,
}
