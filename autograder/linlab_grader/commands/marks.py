import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from linlab_grader.course import Course
from linlab_grader.errors import CourseError
from linlab_grader.gradebook import Register, batches, open_gradebook
from linlab_grader.grading import plan_for
from linlab_grader.lock import locked
from linlab_grader.markers.handing_out import hand_out, holders, marker_names, waiting_answers
from linlab_grader.markers.sheets import Row, read_sheets
from linlab_grader.markers.taking_back import take_back
from linlab_grader.pages.listing import show_list
from linlab_grader.plan import Plan
from linlab_grader.standings import UNGRADED, Standing, Standings
from linlab_grader.terminal import console, printable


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
        standings = list(Standings(course, plan))
        if markers:
            _send(course, plan, standings, markers, args)
        elif args.read:
            status = _save(course, plan, standings, rows, args.overwrite)
            standings = list(Standings(course, plan))  # late penalties follow the new marks
        _show_what_is_left(course, plan, standings)
    return status


def _send(
    course: Course, plan: Plan, standings: list[Standing], markers: list[str], args: Namespace
) -> None:
    out = {} if args.again else holders(course, plan.assignment)
    waiting = waiting_answers(plan, standings)
    if fresh := [answer for answer in waiting if answer.code not in out]:
        folder = hand_out(course, plan, fresh, markers, ".csv" if args.csv else ".xlsx")
        console.print(f"Send each marker their page and sheet from {os.path.relpath(folder)}.")
        console.print(f"Then run: linlab marks {plan.assignment} --read SHEET...")
    elif waiting:
        console.print("Every unmarked answer is out already. --again hands them out afresh.")


def _save(
    course: Course, plan: Plan, standings: list[Standing], rows: list[Row], overwrite: bool
) -> int:
    returned = take_back(plan, standings, rows, overwrite)
    with open_gradebook(course) as gradebook:
        register = Register(gradebook, plan.assignment)
        for some in batches(list(returned.marks.items())):
            register.set_manual_marks(dict(some))
    show_list("Replaced", returned.replaced)
    show_list("Not saved", returned.flagged)
    console.print(
        f"Marks saved: {len(returned.marks)}. In the gradebook already: {returned.unchanged}. "
        f"Blank rows: {returned.blank}."
    )
    return 1 if returned.flagged else 0


def _show_what_is_left(course: Course, plan: Plan, standings: list[Standing]) -> None:
    out, waiting = holders(course, plan.assignment), waiting_answers(plan, standings)
    counts = Counter(f"with {out[w.code]}" if w.code in out else "not handed out" for w in waiting)
    shares = ", ".join(f"{count} {place}" for place, count in counts.items())
    console.print(printable(f"Still to mark: {shares or 'none'}."))
    ungraded = (standing.student for standing in standings if standing.status == UNGRADED)
    show_list(f"Left out until you run `linlab grade {plan.assignment}`", ungraded)
