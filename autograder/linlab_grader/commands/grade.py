import sys
import time
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from linlab_grader.commands import console
from linlab_grader.errors import CourseError
from linlab_grader.runner.sandbox import UNCONFINED, Sandbox
from linlab_grader.settings import read_settings

if TYPE_CHECKING:
    from linlab_grader.course import Course


def run(args: Namespace) -> int:
    if args.json and not args.json.parent.is_dir():
        raise CourseError(f"There is no folder {args.json.parent} to write {args.json.name} in.")
    with Sandbox(read_settings(Path.cwd())) as sandbox:
        # nbgrader is slow to import, so the runner warms up meanwhile.
        from linlab_grader.course import Course

        course = Course.at(Path.cwd())
        (assignment,) = course.assignments(args.assignment)
        sandbox.settings = course.settings
        mechanisms = [UNCONFINED] if args.no_sandbox else course.settings.mechanisms
        sandbox.open(course.private_paths(), mechanisms)
        return grade_class(course, assignment, sandbox, args.jobs, args.force, args.json)


def grade_class(
    course: "Course",
    assignment: str,
    sandbox: Sandbox,
    jobs: int | None,
    force: bool,
    json: Path | None,
) -> int:
    from linlab_grader.grading import ClassGrader, Graded, plan_for, usable_cores
    from linlab_grader.summary import Summary
    from linlab_grader.verify import solution_faults

    started = time.monotonic()
    plan, students = plan_for(course, assignment), course.students(assignment)
    summary = Summary(course, plan)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    )
    with bar:
        task = bar.add_task("Grading", total=len(students))

        def on_done(graded: Graded) -> None:
            summary.add(graded)
            bar.advance(task)

        ClassGrader(course, plan, sandbox, jobs or usable_cores(), force).grade(students, on_done)
    if json:
        summary.write_json(json)
    summary.show(console, time.monotonic() - started)
    # A test that nobody passes may need something that the sandbox or this machine lacks.
    if summary.failed_by_all() and not plan.sheets and summary.unchanged < len(students):
        for fault in solution_faults(course, plan, sandbox):
            console.print(f"Check this before you trust the marks: {fault}", style="bold red")
    return 1 if any(result.fault for result in summary.ungraded.values()) else 0
