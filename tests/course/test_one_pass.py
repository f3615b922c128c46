"""An argument that can be read once, and only one item at a time."""

import numpy as np

from linlab_grader.checks import OnePass
from linlab_grader.checks.carrying import as_argument
from linlab_kit.marking.calling import call
from linlab_kit.marking.plain import dumps, loads

PAIRS = OnePass([(np.array([1, 2]), "first"), (np.array([0.5]), "second")])


def result_of(function):
    outcome = call(function, loads(dumps((as_argument(PAIRS, "pairs"),))))
    assert not (outcome.error or outcome.changed)
    return outcome.value


def test_a_second_pass_finds_nothing():
    assert result_of(lambda pairs: [sum(x.sum() for x, _ in pairs) for _ in range(2)]) == [3.5, 0]


def test_an_item_that_is_kept_is_wiped():
    assert result_of(lambda pairs: [x.tolist() for x, _ in list(pairs)]) == [[0, 0], [0]]


def test_each_call_gets_the_items_afresh():
    sums = [call(lambda pairs: [x.sum() for x, _ in pairs], (PAIRS,)).value for _ in range(2)]
    assert sums == [[3, 0.5], [3, 0.5]]
