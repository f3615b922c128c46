import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from linlab_grader.base.errors import CourseError
from linlab_grader.base.terminal import console, printable
from linlab_grader.collect.deadlines import take_later_deadlines
from linlab_grader.collect.gradefile.columns import find_column
from linlab_grader.collect.gradefile.layouts import read_grade_file
from linlab_grader.course.course import Course
from linlab_grader.course.lock import locked
from linlab_grader.course.outputs import output
from linlab_grader.export.filling import Filler
from linlab_grader.export.plain import plain_csv
from linlab_grader.export.scores import Policy, marks_for
from linlab_grader.records.roster import read_roster
from linlab_grader.records.standings import late_penalties, store_late_penalties


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignments", metavar="ASSIGNMENT", nargs="+", help="several are summed")
    parser.add_argument("--into", metavar="FILE", type=Path, help="the platform's grade file")
    parser.add_argument("--out", metavar="FILE", type=Path, required=True, help="what to write")
    parser.add_argument("--column", metavar="NAME", help="its title or id; default: by the name")
    parser.add_argument("--points", metavar="N", type=_points, help="what full marks are worth")
    parser.add_argument("--partial", action="store_true", help="count unmarked answers as 0")
    parser.add_argument("--zero-missing", action="store_true", help="give 0 for no submission")


def _points(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError(f"{text!r} is not a number above zero")
    return float(text)


def run(args: Namespace) -> int:
    if args.column and not args.into:
        raise CourseError("--column is a column of the platform's file. Name that with --into.")
    if args.out.suffix.lower() == ".xlsx":  # saved again, one would lose its charts and values
        raise CourseError("Platforms take no workbook, so `export` writes CSV. Name a .csv file.")
    course, policy = Course.at(Path.cwd()), Policy(args.partial, args.zero_missing)
    assignments = list(dict.fromkeys(course.assignments(name)[0] for name in args.assignments))
    in_place = bool(args.into and args.out.exists() and args.out.samefile(args.into))
    with locked(course), output(course, "export", args.out, in_place=in_place) as draft:
        file = read_grade_file(args.into) if args.into else None
        if file and file.table.tab and in_place:
            raise CourseError(
                f"{args.into} is a workbook, and `export` writes CSV. Name a new file."
            )
        if file and file.platform == "moodle":
            for assignment in assignments:
                take_later_deadlines(course, assignment, file)
        all_marks = [marks_for(course, assignment) for assignment in assignments]
        for marks in all_marks:
            store_late_penalties(course, marks.assignment, late_penalties(marks.standings.values()))
        roster = read_roster(course, assignments)
        if file:
            column = find_column(file, assignments, args.column)
            filler = Filler(course, roster, file, column, all_marks, policy, args.points)
            outcome = filler.fill(in_place)
        else:
            for student in course.directory.student_id_exclude.split(","):
                roster.people.pop(student, None)
            outcome = plain_csv(roster, all_marks, policy, args.points)
        draft.write_bytes(outcome.content)
    outcome.show(all_marks)
    console.print(printable(f"Wrote {args.out}: {outcome.summary}."))
    for advice in outcome.advice:
        console.print(advice)
    return 0
