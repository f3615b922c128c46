"""The vocabulary of a lesson's checks file. docs/writing-lessons.md describes it."""

from linlab_grader.checks.exercise import Exercise, Inputs
from linlab_grader.checks.folder import lesson_file
from linlab_grader.checks.kinds import Class, Figure, Value
from linlab_grader.checks.lesson import Lesson
from linlab_grader.checks.questions import Either, OwnSample, Practice, Question
from linlab_kit.marking.arguments import Formula, OnePass, Rng
from linlab_kit.marking.loops import MIN_ROWS
from linlab_kit.marking.placement import Placed
from linlab_kit.marking.workloads import Folds, Table, Targets

__all__ = [
    "MIN_ROWS",
    "Class",
    "Either",
    "Exercise",
    "Figure",
    "Folds",
    "Formula",
    "Inputs",
    "Lesson",
    "OnePass",
    "OwnSample",
    "Placed",
    "Practice",
    "Question",
    "Rng",
    "Table",
    "Targets",
    "Value",
    "lesson_file",
]
