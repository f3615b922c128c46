"""How 12_gpu is marked."""

import numpy as np
from array_api_compat import array_namespace

import linlab
from linlab_grader import draws
from linlab_grader.checks import (
    Exercise,
    Folds,
    Inputs,
    OwnSample,
    Placed,
    Practice,
    Question,
    Table,
    Targets,
)

# The lesson states the sizes that are timed, and the tiers.
ROWS, POINTS, FEATURES = 200_000, 8000, 250
TIERS = {10: 1, 50: 0.5}

# In float64 they are tight enough to fail an answer that works in float32.
TOLERANCES = {np.float64: {"rtol": 1e-9, "atol": 1e-9}, np.float32: {"rtol": 1e-3, "atol": 2e-3}}
READS = 4  # numbers that may come back to the host: for each call, each cost, or each fit
SHAPES = "one row, one column, square and wide"


def case(args, dtype, on_device, reads):
    """Arrays of floats are placed. Row numbers stay on the host, and Python numbers as they are."""
    placed = [Placed(a.astype(dtype), on_device) if isinstance(a, np.ndarray) else a for a in args]
    return Inputs(*placed, **TOLERANCES[dtype], reads=READS * reads(*args))


def add_groups(exercise, points, everyday, edges, reads=lambda *args: 1):
    """Every group runs on the device and in NumPy, so that no answer earns marks in one alone."""
    for name, share, draw, dtypes in (
        ("float64", 0.25, everyday, [np.float64]),
        ("float32", 0.5, everyday, [np.float32]),
        (SHAPES, 0.25, edges, [np.float64, np.float32]),
    ):

        @exercise.group(name, points * share)
        def _(rng, draw=draw, dtypes=dtypes):
            drawn = list(draw(rng))
            for dtype in dtypes:
                yield from (case(args, dtype, True, reads) for args in drawn)
            yield case(drawn[0], dtypes[-1], False, reads)


def add_device_mistakes(exercise, right):
    """Those that every exercise shares. `right` is an answer that keeps to the standard."""

    def on_the_host(argument):
        is_placed = hasattr(argument, "device") and not isinstance(argument, np.ndarray)
        return np.from_dlpack(argument) if is_placed else argument

    def each_part(change, result):
        return tuple(map(change, result)) if isinstance(result, tuple) else change(result)

    @exercise.mistake(
        "through-the-host",
        "The numbers cross to the host, which on a GPU can take longer than the arithmetic. Work "
        "with `xp` on the arrays where they are, with no NumPy function, array or number.",
    )
    def _(X, *rest):
        xp, result = array_namespace(X), right(*map(on_the_host, (X, *rest)))
        return each_part(lambda part: xp.asarray(part, device=X.device), result)

    @exercise.mistake(
        "wrong-dtype",
        "One float64 array turns all that it touches into float64, and a new array is float64 "
        "unless you say otherwise. Take each `dtype=` from an input.",
    )
    def _(X, *rest):
        xp = array_namespace(X)
        return each_part(lambda part: xp.astype(xp.asarray(part), xp.float64), right(X, *rest))


def with_bias_as_array(models):
    """b is a Python number, except in the last model, where it is as `cost_gradient` returns it."""
    *first, (X, t, w, b) = models
    return [*first, (X, t, w, np.array(b))]


def everyday_models(rng):
    return with_bias_as_array(draws.models(rng))


def edge_models(rng):
    return with_bias_as_array(draws.models(rng, draws.EDGES))


def without_targets(models):
    return lambda rng: [(X, w, b) for X, _, w, b in models(rng)]


predict = Exercise(
    linlab.predict,
    hints=[
        "Operators belong to the arrays themselves, so they work in every library, and keep "
        "the device and the dtype.",
        "`np.dot` would copy the data to the host. Which operator does the same job?",
        "Fill in the gaps, with operators only:\nreturn X ___ w ___ b",
    ],
)
add_groups(predict, 1, without_targets(everyday_models), without_targets(edge_models))
add_device_mistakes(predict, lambda X, w, b: X @ w + b)


@predict.mistake("missing-bias", "These predictions are right only when b is 0. Where does b go?")
def _(X, w, b):
    return X @ w


@predict.mistake(
    "entrywise-product",
    "`*` multiplies entry by entry, and leaves D numbers in each row. A prediction adds them up.",
)
def _(X, w, b):
    return X * w + b


@predict.mistake("bias-subtracted", "The bias moves your predictions the wrong way.")
def _(X, w, b):
    return X @ w - b


def gradient(X, t, w, b):
    residuals = X @ w + b - t
    return X.T @ residuals / X.shape[0], array_namespace(X).mean(residuals)


cost_gradient = Exercise(
    linlab.cost_gradient,
    hints=[
        "Find the residuals once. Both derivatives are made from them.",
        "`array_namespace(X)` gives `xp`. Write `xp.mean(r)` for `r.mean()`, and `X.shape[0]` "
        "for `len(X)`. Do not call `float`.",
        "Fill in the gaps:\n"
        "xp = array_namespace(X)\n"
        "residuals = ___\n"
        "return ___ @ residuals / ___, xp.___(residuals)",
    ],
)
add_groups(cost_gradient, 2, everyday_models, edge_models)
add_device_mistakes(cost_gradient, gradient)


@cost_gradient.mistake(
    "wrong-library",
    "Both parts must be arrays of the inputs' library. db has no axes, but it is not a `float`.",
)
def _(X, t, w, b):
    dw, db = gradient(X, t, w, b)
    return dw, float(db)


@cost_gradient.mistake("missing-bias", "Your residuals leave out b, which is part of a prediction.")
def _(X, t, w, b):
    return gradient(X, t, w, 0.0)


@cost_gradient.mistake(
    "divided-by-features", "dw is divided by D. Which entry of `X.shape` counts the samples?"
)
def _(X, t, w, b):
    dw, db = gradient(X, t, w, b)
    return dw * X.shape[0] / X.shape[1], db


def runs(rng, *sizes):
    for n, d, steps in sizes:
        X, t = draws.floats(rng, n, d), draws.floats(rng, n) + 3
        steepest = np.linalg.norm(np.c_[X, np.ones(n)], 2) ** 2 / n
        yield X, t, float(rng.uniform(0.4, 0.7) / steepest), steps


def descend(X, t, alpha, steps, bias_rate=1):
    xp = array_namespace(X)
    w, b = xp.zeros_like(X[0, :]), xp.zeros_like(t[0])
    costs = [xp.mean(t**2) / 2]
    for _ in range(steps):
        dw, db = gradient(X, t, w, b)
        w, b = w - alpha * dw, b - bias_rate * alpha * db
        costs.append(xp.mean((X @ w + b - t) ** 2) / 2)
    return w, b, xp.stack(costs)


gradient_descent = Exercise(
    linlab.gradient_descent,
    hints=[
        "This is lesson 4's loop. What is new is how you make the first w and b, and how you "
        "gather the costs.",
        "`xp.zeros` takes `dtype=` and `device=`, and the shape `()` has no axes. Keep the "
        "costs in a Python list, and join them with `xp.stack`.",
        "Fill in the gaps:\n"
        "xp = array_namespace(X)\n"
        "w = xp.zeros(___, dtype=___, device=___)\n"
        "b = ___\n"
        "costs = [___]\n"
        "for _ in range(steps):\n"
        "    ___\n"
        "    costs.append(___)\n"
        "return w, b, xp.stack(costs)",
    ],
)
add_groups(
    gradient_descent,
    2,
    # With 20 features, the weights alone are more than may come back to the host.
    lambda rng: runs(rng, (11, 2, 5), (23, 20, 2), (5, 3, 0)),
    lambda rng: runs(rng, (6, 1, 3), (1, 3, 2), (4, 4, 1), (3, 20, 2)),
    reads=lambda X, t, alpha, steps: steps + 1,
)
add_device_mistakes(gradient_descent, descend)
gradient_descent.speed(Table(ROWS, FEATURES), Targets(), 0.02, 100, tiers=TIERS)


@gradient_descent.mistake(
    "wrong-device",
    "An array that you make goes to the default device, unless you give it the inputs' `device=`.",
)
def _(X, t, alpha, steps):
    w, b, costs = descend(X, t, alpha, steps)
    return w, b, array_namespace(X).asarray([float(cost) for cost in costs], dtype=X.dtype)


@gradient_descent.mistake(
    "wrong-library",
    "w, b and costs must all be arrays of the inputs' library, not NumPy's or Python's numbers.",
)
def _(X, t, alpha, steps):
    w, b, costs = descend(X, t, alpha, steps)
    return w, b, np.array([float(cost) for cost in costs])


@gradient_descent.mistake(
    "missing-first-cost", "costs is one short. It should begin with the cost before any step."
)
def _(X, t, alpha, steps):
    w, b, costs = descend(X, t, alpha, steps)
    return w, b, costs[1:]


@gradient_descent.mistake(
    "missing-last-cost", "costs is one short. It should end with the cost after the last step."
)
def _(X, t, alpha, steps):
    w, b, costs = descend(X, t, alpha, steps)
    return w, b, costs[:-1]


@gradient_descent.mistake(
    "one-step-too-many",
    "The costs are right, but w and b take one more step after the last of them.",
)
def _(X, t, alpha, steps):
    w, b, costs = descend(X, t, alpha, steps + 1)
    return w, b, costs[:-1]


@gradient_descent.mistake("bias-not-moved", "b stays at 0 for the whole run. Update it too.")
def _(X, t, alpha, steps):
    return descend(X, t, alpha, steps, bias_rate=0)


@gradient_descent.mistake("uphill", "Your steps go uphill. Which way does the gradient point?")
def _(X, t, alpha, steps):
    return descend(X, t, -alpha, steps)


def two_tables(rng, *sizes):
    return [(draws.floats(rng, n, d), draws.floats(rng, m, d)) for n, m, d in sizes]


def tables_with_equal_rows(rng):
    A = draws.floats(rng, 5, 3)
    return [*two_tables(rng, (4, 4, 2), (1, 6, 3), (6, 1, 3), (3, 5, 1), (2, 3, 7)), (A, A)]


def multiplied_out(A, B, cross=-2):
    xp = array_namespace(A)
    return xp.sum(A**2, axis=1)[:, None] + xp.sum(B**2, axis=1) + cross * (A @ B.T)


def distances(A, B):
    return array_namespace(A).sum((A[:, None, :] - B[None, :, :]) ** 2, axis=2)


squared_distances = Exercise(
    linlab.squared_distances,
    hints=[
        "The table is a column of A's squared lengths, plus a row of B's, less twice the "
        "table of dot products.",
        "`xp.sum(…, axis=1)` gives a number for each row, and `[:, None]` stands those in a "
        "column. `xp.clip` takes `min=`.",
        "Fill in the gaps:\n"
        "xp = array_namespace(A)\n"
        "lengths = xp.sum(___, axis=1)[:, None] + ___\n"
        "return xp.clip(lengths - ___, min=___)",
    ],
)
add_groups(
    squared_distances,
    1,
    lambda rng: two_tables(rng, (5, 4, 3), (3, 7, 2), (7, 2, 5)),
    tables_with_equal_rows,
)
add_device_mistakes(squared_distances, distances)
squared_distances.speed(Table(POINTS, FEATURES), Table(POINTS, FEATURES), tiers=TIERS)


@squared_distances.group("never below zero, for large coordinates", 1, rule="never_negative")
def _(rng):
    # Rows lie in two tight clusters, so that moving the origin does not stop the cancellation.
    for dtype, size, spread in ((np.float32, 1e4, 1e-2), (np.float64, 1e8, 1e-3)):
        for n, m, d in ((12, 10, 3), (10, 14, 2)):
            centres = size * rng.uniform(1, 2, (2, d)) * [[1], [-1]]
            tables = (centres[np.arange(k) % 2] + rng.normal(0, spread, (k, d)) for k in (n, m))
            yield tuple(Placed(table.astype(dtype)) for table in tables)
    yield tuple(Placed(table, on_device=False) for table in two_tables(rng, (3, 2, 2))[0])


@squared_distances.mistake(
    "below-zero",
    "Your formula is right on paper, but rounding takes a difference of large numbers below zero. "
    "What is the least that a squared distance can be?",
)
def _(A, B):
    return multiplied_out(A, B)


@squared_distances.mistake("took-the-root", "These are the distances. We want their squares.")
def _(A, B):
    return distances(A, B) ** 0.5


@squared_distances.mistake(
    "missing-two", "Multiply out (a − b)² again. How many times does the product ab appear?"
)
def _(A, B):
    return multiplied_out(A, B, cross=-1)


@squared_distances.mistake(
    "cross-term-added", "That is the squared length of a + b. A row's distance from itself is 0."
)
def _(A, B):
    return multiplied_out(A, B, cross=2)


def covariance(X):
    centred = X - array_namespace(X).mean(X, axis=0)
    return centred.T @ centred / X.shape[0]


def tables(*shapes):
    return lambda rng: [(draws.floats(rng, *shape) + 1,) for shape in shapes]


covariance = Exercise(
    covariance,
    hints=[
        "Look at the dtype of what comes back. Then print the two terms of the last line, for "
        "the years: how large are they, beside their difference?",
        "Moving a column changes no covariance. `xp.mean(X, axis=0)` gives the columns' "
        "means, in the dtype of X.",
        "Subtract before you multiply:\n"
        "xp = array_namespace(X)\n"
        "centred = ___\n"
        "return ___ / X.shape[0]",
    ],
)
add_groups(covariance, 1, tables((9, 3), (14, 5)), tables((1, 3), (6, 1), (4, 4), (3, 7)))
add_device_mistakes(covariance, covariance.reference)


@covariance.group("columns far from zero", 1)
def _(rng):
    for dtype, size, rtol in ((np.float32, 3e3, 5e-3), (np.float64, 1e8, 1e-6)):
        for n, d in ((11, 3), (7, 4)):
            X = size * rng.uniform(1, 2, d) + rng.normal(0, 2, (n, d))
            yield Inputs(Placed(X.astype(dtype)), rtol=rtol, atol=rtol)


@covariance.mistake(
    "cancellation",
    "Your formula is right on paper, but far from zero it subtracts one huge number from "
    "another. Can you make the numbers small before you multiply them?",
)
def _(X):
    means = array_namespace(X).mean(X, axis=0)
    return X.T @ X / X.shape[0] - means[:, None] * means


@covariance.mistake(
    "one-mean-for-all",
    "You subtract the mean of the whole table. Each column has a mean of its own.",
)
def _(X):
    centred = X - array_namespace(X).mean(X)
    return centred.T @ centred / X.shape[0]


@covariance.mistake(
    "not-centred",
    "These are the mean products of the columns themselves. A covariance multiplies their "
    "deviations.",
)
def _(X):
    return X.T @ X / X.shape[0]


def studies(rng, *sizes):
    """Each is: the columns, the number of λs, and the size of each fold."""
    for d, count, *fold_sizes in sizes:
        n = sum(fold_sizes)
        folds = np.split(rng.permutation(n), np.cumsum(fold_sizes)[:-1])
        lams = rng.permutation(np.geomspace(0.5, 8, count)) * rng.uniform(1, 1.5)
        yield draws.floats(rng, n, d), draws.floats(rng, n) + 3, lams, folds


def everyday_studies(rng):
    # With nine columns and one λ, the weights alone are more than may come back to the host.
    yield from studies(rng, (3, 4, 5, 4, 5), (9, 1, 15, 14))
    X, t, lams, folds = next(studies(rng, (2, 3, 13, 14)))
    yield X, t, lams * [1, 0, 1], folds


def table(X, t, lams, folds, price=lambda n, all: n, bias=1, rest=np.setdiff1d, keep_b=1):
    xp, (n, d) = array_namespace(X), X.shape
    identity, rows = xp.eye(d, dtype=X.dtype, device=X.device), []
    for fold in folds:
        fit, held = (xp.asarray(i, device=X.device) for i in (rest(np.arange(n), fold), fold))
        A, u = xp.take(X, fit, axis=0), xp.take(t, fit)
        centre, level = bias * xp.mean(A, axis=0), bias * xp.mean(u)
        A, penalties = A - centre, price(A.shape[0], n) * lams[:, None, None] * identity
        W = xp.linalg.solve(A.T @ A + penalties, A.T @ (u - level))
        b = keep_b * (level - W @ centre)
        misses = W @ xp.take(X, held, axis=0).T + b[:, None] - xp.take(t, held)
        rows.append(xp.mean(misses**2, axis=1) / 2)
    return xp.stack(rows)


ridge_cv_costs = Exercise(
    linlab.ridge_cv_costs,
    hints=[
        "Loop over the folds only. In each, centre the fitted rows, solve for every λ at "
        "once, and score all L models on the fold.",
        "`np.setdiff1d` finds the rows outside a fold, and `xp.take` picks them. `lams[:, "
        "None, None] * identity` is a stack of L matrices.",
        "Fill in the gaps, for one fold:\n"
        "rest = xp.asarray(np.setdiff1d(___, fold), device=X.device)\n"
        "X_fit, t_fit = xp.take(___), xp.take(___)\n"
        "centred = ___\n"
        "W = xp.linalg.solve(___ + lams[:, None, None] * ___, ___)  # (L, D)\n"
        "residuals = W @ (___).T + ___  # a row for each λ\n"
        "costs.append(xp.mean(___, axis=1) / 2)",
    ],
)
add_groups(
    ridge_cv_costs,
    4,
    everyday_studies,
    lambda rng: studies(rng, (1, 3, 3, 3, 3), (9, 1, 2, 1, 2), (3, 3, 3, 3)),
    reads=lambda X, t, lams, folds: len(lams) * len(folds),
)
add_device_mistakes(ridge_cv_costs, table)
ridge_cv_costs.speed(
    Table(ROWS, FEATURES), Targets(), Placed(np.geomspace(1e-3, 10, 100)), Folds(5), tiers=TIERS
)


@ridge_cv_costs.mistake("penalty-without-n", "λ is the price per sample. Where is the N?")
def _(X, t, lams, folds):
    return table(X, t, lams, folds, price=lambda n, all: 1)


@ridge_cv_costs.mistake("n-of-all-rows", "The N in λN counts only the rows that are being fitted.")
def _(X, t, lams, folds):
    return table(X, t, lams, folds, price=lambda n, all: all)


@ridge_cv_costs.mistake("no-bias", "Your models have no bias. Centre with the fitted rows' means.")
def _(X, t, lams, folds):
    return table(X, t, lams, folds, bias=0)


@ridge_cv_costs.mistake("missing-bias", "Your weights are right, but your predictions leave out b.")
def _(X, t, lams, folds):
    return table(X, t, lams, folds, keep_b=0)


@ridge_cv_costs.mistake("fold-not-held-out", "You fit all the rows, with those that you score.")
def _(X, t, lams, folds):
    return table(X, t, lams, folds, rest=lambda rows, fold: rows)


@OwnSample
def sample(rng):
    computer = {
        "CPU rate": 1e8 * rng.randint(10, 31),
        "GPU rate": 1e10 * rng.randint(5, 21),
        "transfer rate": 1e8 * rng.randint(15, 31),
        "launch, in seconds": rng.randint(20, 300) / 1e6,
        "steps": int(rng.randint(3, 7)),
    }
    # In hundredths of a millisecond: the pause before a call, the asking, and the wait after it.
    work = int(10 ** rng.uniform(3, 4.3))
    parts = rng.randint([100, 8, work], [900, 12, work + 3], (6, 3))
    parts[0, 1] += rng.randint(20_000, 60_000)
    times = 1.7e9 + np.cumsum(rng.randint(1, 128 * 64 // rng.randint(10, 90), 300))
    return computer, np.cumsum(parts).reshape(6, 3) / 100, times


def break_even(own, transfers=1):
    cpu, gpu, transfer, launch, steps = own[0].values()
    return steps * launch / (steps / cpu - steps / gpu - transfers / transfer)


my_break_even = Question(
    "my_break_even",
    2,
    break_even,
    rtol=0.007,
    hints=[
        "Set the CPU's time equal to the GPU's, and solve for E.",
        "Gather the three terms that hold E on one side. Only the launches are left on the other.",
        "Fill in the gaps:\n"
        "cpu, gpu, transfer, launch, steps = my_computer.values()\n"
        "saved_on_each_entry = ___ - ___ - ___\n"
        "print(___ / saved_on_each_entry)",
    ],
)


@my_break_even.mistake(
    "many-steps", "That is the rule of thumb for many steps. With so few, the transfer matters."
)
def _(own):
    return own[0]["CPU rate"] * own[0]["launch, in seconds"]


@my_break_even.mistake("one-launch", "You pay for one launch. Every step has its own.")
def _(own):
    return break_even(own) / own[0]["steps"]


def speed_up(own, first=1, stop=2):
    calls = own[1][first:]
    return 900 / np.mean(calls[:, stop] - calls[:, 0])


# The least, the median and the mean of the fair timings all pass.
my_speed_up = Question(
    "my_speed_up",
    2,
    speed_up,
    rtol=0.02,
    hints=[
        "Decide which calls a fair timing counts, and between which two readings a call's "
        "work lies.",
        'Read "Timing a GPU" again. The readings are times on one clock, so a duration is the '
        "difference of two columns.",
        "Fill in the gaps:\n"
        "fair = my_stopwatch[___:]\n"
        "print(900 / np.mean(fair[:, ___] - fair[:, ___]))",
    ],
)


@my_speed_up.mistake(
    "no-warm-up",
    "You count the first call, which includes setting up. A fair timing leaves it out.",
)
def _(own):
    return speed_up(own, first=0)


@my_speed_up.mistake(
    "not-synchronised",
    "You stop the clock when the call returns. The work is then still in the queue.",
)
def _(own):
    return speed_up(own, stop=1)


def lost_readings(own):
    return np.sum(np.diff(own[2].astype(np.float32)) == 0)


my_lost_readings = Question(
    "my_lost_readings",
    2,
    lost_readings,
    rtol=0,
    atol=0.1,
    hints=[
        "A time of ten digits does not fit into seven. Shorten the times, and then compare "
        "each with the one before.",
        "`astype` changes an array's dtype, and `np.diff` gives the differences between "
        "neighbours. The order of the two matters.",
        "Fill in the gaps:\nshort = my_times.astype(___)\nprint(np.sum(___ == 0))",
    ],
)


@my_lost_readings.mistake(
    "distinct-times",
    "That is how many different times are left. Count the readings that repeat the one before.",
)
def _(own):
    return len(own[2]) - lost_readings(own)


@my_lost_readings.mistake(
    "subtracted-first",
    "None is lost if you subtract first, and that is the cure. But these times are "
    "shortened as they are.",
)
def _(own):
    return lost_readings((*own[:2], own[2] - own[2][0]))


mixed_dtypes = Practice(
    "mixed_dtypes",
    "b",
    options="abc",
    reasons={
        "a": "`xp` is only the library. It remembers nothing of `x`, so what dtype does "
        "`xp.zeros(3)` have?",
        "b": "A new array is float64 unless you say otherwise, and a sum takes the longer "
        "dtype. Nothing warns you.",
        "c": "Two devices cannot be mixed, but two kinds of float can. That is what makes this "
        "slip hard to see.",
    },
)

one_step = Practice(
    "one_step",
    "c",
    options="abcd",
    reasons={
        "a": "That is for the arithmetic alone. How long does it take to get each entry there?",
        "b": "That is how much faster the GPU computes than the data arrives. Compare the "
        "transfer with the CPU's rate.",
        "c": "The transfer alone takes half as long as the CPU's whole step, so no GPU could "
        "gain more than a factor of 2.",
        "d": "The launch takes a fixed time, which is nothing beside the work on a huge table.",
    },
)

calendar_years = Practice(
    "calendar_years",
    "c",
    options="abc",
    reasons={
        "a": "Each term has seven digits, but the leading ones cancel. How large are the "
        "terms, beside their difference?",
        "b": "That holds for the coordinates themselves. But the formula squares them before "
        "it subtracts.",
        "c": "The squares are in the millions, so their seventh digit is about as large as the "
        "whole answer.",
    },
)

biopsy_weights = Practice(
    "biopsy_weights",
    "b",
    options="abc",
    reasons={
        "a": "The matrix is accurate, but it has still to be solved. What did nearly equal "
        "columns do to the weights in lesson 8?",
        "b": "Nearly equal columns can trade weight with hardly any change in the fit, so tiny "
        "errors move their weights far.",
        "c": "That takes columns that agree to nearly all the digits that are kept. These are "
        "close, but not so close.",
    },
)

which_study = Practice(
    "which_study",
    "d",
    options="abcd",
    reasons={
        "a": "Its arithmetic is, but each step must also be launched. Where was the break-even "
        "point?",
        "b": "The transfer is paid once, and 100 steps share it.",
        "c": "It is quick to transfer, but the CPU finishes one of its steps before the GPU's "
        "is even launched.",
        "d": "The small table is below the break-even point of 100,000 entries, and the large "
        "one is far above it.",
    },
)
