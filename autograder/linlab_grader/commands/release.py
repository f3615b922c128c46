from argparse import Namespace
from pathlib import Path

from linlab_grader.commands import console
from linlab_grader.course import Course
from linlab_grader.release import release


def run(args: Namespace) -> int:
    course = Course.at(Path.cwd())
    for assignment in course.assignments(args.assignment):
        release(course, assignment)
        console.print(f"Released {course.release(assignment)}")
    return 0
