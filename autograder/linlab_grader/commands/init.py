from argparse import Namespace

from linlab_grader.commands import console
from linlab_grader.release import release
from linlab_grader.template import copy_course


def run(args: Namespace) -> int:
    course = copy_course(args.folder)
    for assignment in course.assignments():
        release(course, assignment)
    console.print(f"Made a course in {course.root}. Students' notebooks are in release/.")
    return 0
