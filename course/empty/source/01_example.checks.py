"""How each exercise of the example lesson is marked, in the notebook's order."""

import numpy as np

from linlab_grader.checks import (
    Class,
    Exercise,
    Figure,
    Inputs,
    OwnSample,
    Practice,
    Question,
    Value,
)


@OwnSample
def sample(rng):
    return rng.gamma(2, 3, 40).round(2)


# A function. With only a name, the notebook's own solution is the reference.
share_late = Exercise(
    "share_late",
    hints=[
        "Count the delays that are over the limit, and divide by how many there are.",
        "`delays > limit` is an array of True and False, which count as 1 and 0.",
        "Fill in the gap:\nreturn np.mean(___)",
    ],
)


@share_late.group("the usual limit", 1)
def _(rng):
    yield sample(rng)
    yield np.append(sample(rng), [2.0, 5.0, 9.0])


@share_late.group("another limit", 1)
def _(rng):
    yield Inputs(np.append(sample(rng), [2.0, 7.0, 20.0]), keywords={"limit": 8})


@share_late.mistake("counts-the-limit", "A delay of exactly `limit` is not over it.")
def _(delays, limit=5):
    return np.mean(delays >= limit)


# A class. Each case is a script of what is done with one instance.
RunningMean = Class("RunningMean")


@RunningMean.group("one batch", 1)
def _(rng):
    yield RunningMean.new().do("add", sample(rng)).call("mean").read("count")


@RunningMean.group("batches of two sizes", 1)
def _(rng):
    yield RunningMean.new().do("add", sample(rng)).do("add", sample(rng)[:3]).call("mean")


# A value. The student's lines are run again with each case in `delays`.
excess = Value("excess", given="delays")


@excess.group("other delays", 1)
def _(rng):
    yield from (np.append(sample(rng), [7.0] * days) for days in (1, 10, 100))


# A figure.
plot_delays = Figure("plot_delays")


@plot_delays.group("other delays", 1)
def _(rng):
    yield sample(rng)


moves_more = Practice(
    "moves_more",
    "a",
    options="abc",
    reasons={
        "a": "The mean takes in every minute, but the median sees only one more day above it.",
        "b": "The median is the middle delay. Does it matter to it how late the latest bus is?",
        "c": "Try it: compare `np.mean` and `np.median` of `np.append(delays, 120)`.",
    },
)

changed = Question("changed", 1, ["a", "c"], options="abcd")

# An answer that is a function is worked out from each student's own sample.
worst_day = Question("worst_day", 1, lambda delays: np.argmax(delays) + 1)


@worst_day.mistake("counts-from-zero", "Days are counted from 1, and NumPy counts from 0.")
def _(delays):
    return np.argmax(delays)
