import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from linlab_grader.assignment.plan import Plan
from linlab_grader.base.errors import CourseError
from linlab_grader.base.terminal import console, printable, show_list, show_names
from linlab_grader.course.course import Course
from linlab_grader.course.lock import locked
from linlab_grader.grade.grading import plan_for
from linlab_grader.markers.handing_out import hand_out, holders, marker_names, waiting_answers
from linlab_grader.markers.sheets import read_sheets
from linlab_grader.markers.taking_back import ManualMarks, Returned, marks_to_share, take_back
from linlab_grader.markers.teams import Team, teams_among, unequal_marks
from linlab_grader.records.gradebook import AssignmentRecords, batches, open_gradebook
from linlab_grader.records.standings import (
    UNGRADED,
    Standings,
    late_penalties,
    store_late_penalties,
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "With neither --to nor --read, it says what is still to be marked."
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    way = parser.add_mutually_exclusive_group()
    way.add_argument(
        "--to", metavar="NAME", nargs="+", help="share the answers among these markers"
    )
    way.add_argument(
        "--read", metavar="SHEET", nargs="+", type=Path, help="returned sheets, or their folder"
    )
    parser.add_argument("--csv", action="store_true", help="with --to: write CSV, not .xlsx")
    parser.add_argument(
        "--again", action="store_true", help="with --to: include answers that are still out"
    )
    parser.add_argument(
        "--overwrite", action="store_true", help="with --read: replace marks in the gradebook"
    )


def run(args: Namespace) -> int:
    if (args.csv or args.again) and not args.to or args.overwrite and not args.read:
        raise CourseError("--csv and --again go with --to, and --overwrite goes with --read.")
    course = Course.at(Path.cwd())
    (assignment,) = course.assignments(args.assignment)
    markers, rows = marker_names(args.to) if args.to else [], read_sheets(args.read or [])
    status = 0
    with locked(course):
        plan = plan_for(course, assignment)
        teams = _teams(course, plan)
        if args.read:
            returned = take_back(plan, teams, rows, args.overwrite)
            teams, status = _save(course, plan, returned.marks), int(bool(returned.flagged))
            _show_returned(returned)
        if shared := marks_to_share(teams):
            teams = _save(course, plan, shared)
            show_names(
                "Given the mark of another with the same files", sorted({s for s, _ in shared})
            )
        standings = (member for team in teams for member in team)
        store_late_penalties(course, assignment, late_penalties(standings))
        if markers:
            _send(course, plan, teams, markers, args)
        _show_what_is_left(course, plan, teams)
    return status


def _teams(course: Course, plan: Plan) -> list[Team]:
    return teams_among(course, plan.assignment, list(Standings(course, plan)))


def _save(course: Course, plan: Plan, marks: ManualMarks) -> list[Team]:
    with open_gradebook(course) as gradebook:
        records = AssignmentRecords(gradebook, plan.assignment)
        for some in batches(list(marks.items())):
            records.set_manual_marks(dict(some))
    return _teams(course, plan)  # late penalties follow the new marks


def _send(
    course: Course, plan: Plan, teams: list[Team], markers: list[str], args: Namespace
) -> None:
    out = {} if args.again else holders(course, plan.assignment)
    waiting = waiting_answers(plan, teams, out)
    if fresh := [answer for answer in waiting if answer.code not in out]:
        folder = hand_out(course, plan, fresh, markers, ".csv" if args.csv else ".xlsx")
        console.print(f"Send each marker their page and sheet from {os.path.relpath(folder)}.")
        console.print(f"Then run: linlab marks {plan.assignment} --read SHEET...")
    elif waiting:
        console.print("Every unmarked answer is out already. --again hands them out afresh.")


def _show_returned(returned: Returned) -> None:
    show_list("Replaced", returned.replaced)
    show_list("Not saved", returned.flagged)
    console.print(
        f"Marks saved: {len(returned.marks)}. In the gradebook already: {returned.unchanged}. "
        f"Blank rows: {returned.blank}."
    )


def _show_what_is_left(course: Course, plan: Plan, teams: list[Team]) -> None:
    show_list("The same files have different marks", unequal_marks(teams))
    out = holders(course, plan.assignment)
    waiting = waiting_answers(plan, teams, out)
    counts = Counter(f"with {out[w.code]}" if w.code in out else "not handed out" for w in waiting)
    shares = ", ".join(f"{count} {place}" for place, count in counts.items())
    console.print(printable(f"Still to mark: {shares or 'none'}."))
    ungraded = (member.student for team in teams for member in team if member.status == UNGRADED)
    show_names(f"Left out until you run `linlab grade {plan.assignment}`", ungraded)
