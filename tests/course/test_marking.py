"""Every right answer passes, and every wrong one fails, whatever the seed."""

import signal
from contextlib import contextmanager

import pytest
from course_tools import (
    LESSONS,
    answer,
    bare_sheet,
    exercises,
    mutants,
    other_answers,
    sheet,
    solved,
)

from linlab_grader.release.verify import mistake_faults
from linlab_kit.marking.calling import call
from linlab_kit.marking.inspection import Facts
from linlab_kit.marking.sheet import Sheet
from linlab_kit.marking.verdict import mark, mark_function

SEEDS = ["visible", *(f"seed {number}" for number in range(19))]
each_exercise = pytest.mark.parametrize(
    ("lesson", "name"), [(lesson, name) for lesson in LESSONS for name in exercises(lesson)]
)


@each_exercise
def test_the_solution_and_three_other_right_answers_pass_under_twenty_seeds(lesson, name):
    sources = other_answers(lesson)["RIGHT"][name]
    assert len(set(sources)) >= 3
    functions = {source: answer(lesson, name, source) for source in sources}
    for source, function in (functions | {"the solution": solved(lesson)[name]}).items():
        for seed in SEEDS:
            assert passes(bare_sheet(lesson, name, seed), function), (seed, source)


@each_exercise
def test_three_or_more_known_mistakes_are_caught_and_named_under_any_seed(lesson, name):
    exercise = exercises(lesson)[name]
    assert len(exercise.mistakes) >= 3
    for seed in SEEDS[1:5]:  # `verify` tries the visible cases, and one more seed
        assert list(mistake_faults(exercise, sheet(lesson, name, seed))) == [], seed


@each_exercise
def test_answers_that_are_right_only_for_special_inputs_fail_under_any_seed(lesson, name):
    for source in other_answers(lesson)["WRONG"][name]:
        function = answer(lesson, name, source)
        for seed in SEEDS:
            assert not passes(bare_sheet(lesson, name, seed), function), (seed, source)


@each_exercise
def test_each_small_change_to_the_solution_is_caught_or_known_to_be_equivalent(lesson, name):
    survivors, count = set(), 0
    for line, definition in mutants(lesson, name):
        count += 1
        if passes(bare_sheet(lesson, name, SEEDS[1]), solved(lesson, definition)[name]):
            survivors.add(line)
    assert count
    assert survivors == set(other_answers(lesson)["EQUIVALENT"].get(name, {}))


@pytest.mark.parametrize(
    ("lesson", "name", "source", "score"),
    [
        ("01_linear_model", "r_squared", "lambda y, t: abs(1 - rmse(y, t) ** 2 / t.var())", 1),
        (
            "09_lasso",
            "soft_threshold",
            "soft_threshold = np.vectorize(lambda z, g: z - np.sign(z) * g if abs(z) > g else 0)",
            0.5,
        ),
        (
            "09_lasso",
            "lasso_max_lambda",
            "lambda X, t: abs((t - t.mean()) @ X)[1:].max(initial=0) / len(t)",
            0,
        ),
    ],
)
def test_partial_credit_does_not_depend_on_the_seed(lesson, name, source, score):
    function = answer(lesson, name, source)
    scores = {mark_function(bare_sheet(lesson, name, seed), function).score for seed in SEEDS}
    assert scores == {score}


def passes(whole, function):
    """Stops at the first group that fails. As in the grader, an endless loop fails."""
    try:
        with cpu_limit(3):
            for group in whole.groups:
                outcomes = [call(function, case.args, group.no_loops) for case in group.cases]
                part = Sheet(whole.name, whole.parameters, [group], {})
                if mark(part, [outcomes], Facts()).problem:
                    return False
    except Endless:
        return False
    return True


class Endless(BaseException):
    pass


@contextmanager
def cpu_limit(seconds):
    def stop(*_):
        raise Endless

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
