"""The three ways in which grading can fail without a student being wrong."""


class CourseError(Exception):
    """The course, the command or the machine needs the instructor. The message says how."""


class GraderFault(Exception):
    """The grader itself failed on a submission, which therefore has no mark yet."""


class Unreadable(Exception):
    """A submission is not a notebook of this assignment. The message gives the cause."""
