"""How 05_learning_rates is marked."""

import numpy as np

import linlab
from linlab_grader import draws
from linlab_grader.checks import Exercise, Inputs, OwnSample, Practice, Question, Value
from linlab_kit import data

bounces_for_ever = Practice(
    "bounces_for_ever",
    "c",
    options="abcd",
    reasons={
        "a": "The factor is 1 − 0.5 = 0.5. Each step halves the distance, and stays on the "
        "same side.",
        "b": "The factor is 1 − 1 = 0, so one step lands exactly on the bottom. Which factor "
        "changes only the sign?",
        "c": "The factor is 1 − 2 = −1, so w changes its sign and keeps its size. Any larger "
        "rate diverges.",
        "d": "The factor is −1.2. It changes sides, but lands 20% further out each time.",
    },
)

two_curvatures = Practice(
    "two_curvatures",
    "b",
    options="abcd",
    reasons={
        "a": "Work out each factor, 1 − αs. Is each between −1 and 1?",
        "b": "Its factor is 1 − 0.3 × 9 = −1.7. The shallow part does shrink, by 0.7, but one "
        "growing part ruins the run.",
        "c": "Its factor is 1 − 0.3 × 1 = 0.7, so it shrinks. Try the other part.",
        "d": "The parts do not average out. Each has its own factor, and each must shrink.",
    },
)


def one_steep_direction(draw, rng, n, d):
    """The largest eigenvalue stands clear of the next, so that iterative methods find it too."""
    while True:
        X = draw(rng, n, d)
        values = np.linalg.svd(X, compute_uv=False)
        if values[0] > 1.5 and (len(values) == 1 or 0.2 < values[1] / values[0] < 0.8):
            return X


def steepest_in_the_middle(rng, n):
    """Columns at right angles, so that an unsorted list of eigenvalues has the largest second."""
    return np.linalg.qr(draws.floats(rng, n, 3))[0] * [2, 7, 4] * rng.uniform(0.9, 1.1, 3)


max_learning_rate = Exercise(
    linlab.max_learning_rate,
    hints=[
        "Build the matrix H. Its steepest direction sets the limit.",
        "`X.T @ X` is XᵀX, and `len(X)` is N. `np.linalg.eigvalsh` returns all the "
        "eigenvalues, in an array.",
        "Fill in the gaps:\nH = ___ / len(X)\nreturn 2 / ___",
    ],
)


@max_learning_rate.group("everyday data", 1)
def _(rng):
    yield from ((one_steep_direction(draws.floats, rng, *shape),) for shape in draws.EVERYDAY)
    yield (steepest_in_the_middle(rng, 7),)


@max_learning_rate.group("one row, one column, square and wide", 0.5)
def _(rng):
    yield from ((one_steep_direction(draws.floats, rng, *shape),) for shape in draws.EDGES)
    yield (steepest_in_the_middle(rng, 3),)


@max_learning_rate.group("integers, mixed units, and a column of ones", 0.5)
def _(rng):
    yield (one_steep_direction(draws.integers, rng, 7, 3),)
    yield (np.column_stack([np.ones(6), 3 + draws.floats(rng, 6)]),)
    yield (0.01 * one_steep_direction(draws.floats, rng, 5, 2),)
    yield Inputs(draws.floats(rng, 9, 3) * [1, 300, 10], atol=0)
    yield (steepest_in_the_middle(rng, 5),)


@max_learning_rate.mistake("missing-n", "Your limit shrinks as rows are added. H is a mean.")
def _(X):
    return 2 / np.linalg.eigvalsh(X.T @ X).max()


@max_learning_rate.mistake(
    "half-the-limit",
    "That is half the limit: the rate that lands on the bottom of the steepest direction. "
    "Descent survives some overshooting.",
)
def _(X):
    return 1 / np.linalg.eigvalsh(X.T @ X / len(X)).max()


@max_learning_rate.mistake(
    "smallest-eigenvalue",
    "That is the limit of the shallowest direction. Which direction diverges first? "
    "`eigvalsh` lists its values from small to large.",
)
def _(X):
    return 2 / np.linalg.eigvalsh(X.T @ X / len(X))[0]


@max_learning_rate.mistake(
    "unsorted-eigenvalues",
    "`eig` and `eigvals` list their values in no fixed order, so the first may not be the largest.",
)
def _(X):
    return 2 / np.linalg.eigvals(X.T @ X / len(X))[0].real


@max_learning_rate.mistake(
    "adds-ones", "You add a column of ones. Take X as it is: the caller adds them for a bias."
)
def _(X):
    X = np.column_stack([np.ones(len(X)), X])
    return 2 / np.linalg.eigvalsh(X.T @ X / len(X)).max()


@max_learning_rate.mistake(
    "centred", "You remove the columns' means, but descent feels them. Take X as it is."
)
def _(X):
    X = X - X.mean(axis=0)
    return 2 / np.linalg.eigvalsh(X.T @ X / len(X)).max()


@max_learning_rate.mistake(
    "covariance", "A covariance removes the means and divides by N − 1. H does neither."
)
def _(X):
    return 2 / np.linalg.eigvalsh(np.atleast_2d(np.cov(X.T))).max()


@max_learning_rate.mistake(
    "curvature-returned", "That is the largest curvature. A steeper bowl needs a smaller rate."
)
def _(X):
    return np.linalg.eigvalsh(X.T @ X / len(X)).max()


@max_learning_rate.mistake(
    "largest-entry",
    "That uses H's largest entry. The steepest direction can be a mix of features: an eigenvector.",
)
def _(X):
    return 2 / np.max(X.T @ X / len(X))


@max_learning_rate.mistake(
    "sum-of-eigenvalues", "That uses all the curvatures added up. One alone sets the limit."
)
def _(X):
    return 2 / np.trace(X.T @ X / len(X))


@max_learning_rate.mistake(
    "divides-by-features", "You divide by D, the columns. H is a mean over the N rows."
)
def _(X):
    return 2 / np.linalg.eigvalsh(X.T @ X / X.shape[1]).max()


@max_learning_rate.mistake(
    "singular-value-not-squared",
    "You use a singular value of X. The eigenvalues of XᵀX are the squares of those.",
)
def _(X):
    return 2 / (np.linalg.norm(X, 2) / len(X))


@max_learning_rate.mistake(
    "all-eigenvalues", "That is a limit for each direction. One rate must be safe for them all."
)
def _(X):
    return 2 / np.linalg.eigvalsh(X.T @ X / len(X))


@max_learning_rate.mistake(
    "n-outside", "You divide the limit by N. It is XᵀX that is divided by N: check your brackets."
)
def _(X):
    return 2 / np.linalg.eigvalsh(X.T @ X).max() / len(X)


standardize = Exercise(
    linlab.standardize,
    hints=[
        "Measure on `X_train`, and apply to `X`. To only centre a column is to divide it by 1.",
        "`axis=0` gives one result for each column. A column is constant if its least value "
        "equals its greatest, and `np.where` chooses column by column.",
        "Fill in the gaps:\n"
        "constant = X_train.min(axis=0) == ___\n"
        "deviation = np.where(constant, ___, ___)\n"
        "return (X - ___) / deviation",
    ],
)


@standardize.group("everyday data", 1)
def _(rng):
    for n, d in draws.EVERYDAY:
        yield draws.floats(rng, n, d), 1 + draws.floats(rng, 4, d)
    X = draws.floats(rng, 6, 2)
    yield X, X


@standardize.group("integers, other shapes, and one new row", 0.5)
def _(rng):
    for n, m, d in ((6, 3, 1), (5, 1, 3), (4, 4, 4), (3, 2, 7)):
        yield draws.floats(rng, n, d), draws.floats(rng, m, d)
    # The first column varies, though it starts and ends alike.
    counts = np.column_stack([[1, 1, 2, 1, 2, 1, 1], rng.permutation(11)[:7], np.arange(7) ** 2])
    yield counts, draws.integers(rng, 4, 3)
    yield counts, draws.floats(rng, 2, 3)
    yield draws.floats(rng, 5, 2), draws.integers(rng, 3, 2)


@standardize.group("columns whose training values are all equal", 1)
def _(rng):
    yield np.column_stack([rng.permutation(6), np.full(6, 4)]), draws.integers(rng, 3, 2) + [0, 11]
    yield np.column_stack([np.zeros(5), draws.floats(rng, 5)]), draws.floats(rng, 3, 2)
    yield draws.floats(rng, 1, 3), draws.floats(rng, 2, 3)
    # The computed deviations of these constants are not all zero, in whatever order one adds.
    for n, constants in ((3, [0.1, 0.7]), (7, [0.1, 98.6]), (6, [-0.1, 37.2])):
        X_train = np.column_stack([draws.floats(rng, n), np.tile(constants, (n, 1))])
        yield X_train, np.vstack([X_train[:1], draws.floats(rng, 3, 3)])


@standardize.group("columns with a tiny but real spread", 0.5)
def _(rng):
    # Nanomolar, in moles per litre. A cut-off near rounding error does no harm, and passes.
    units = [1e4, 1, 1e-9, 0.01]
    yield draws.floats(rng, 7, 4) * units, draws.floats(rng, 3, 4) * units
    # `allclose` calls this column constant. The tolerance lets the mean-of-squares formula pass.
    readings = 1000 + 1e-3 * (rng.permutation(6) + rng.uniform(0, 0.5, 6))
    yield Inputs(readings[:, None], 1000.01 + 0.01 * rng.random((3, 1)), rtol=1e-2)


@standardize.mistake(
    "own-statistics", "You use the means and deviations of X. Both must come from the training set."
)
def _(X_train, X):
    return (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) == 0, 1, X.std(axis=0))


@standardize.mistake(
    "own-deviation", "The means are the training set's, but the deviations are those of X."
)
def _(X_train, X):
    return (X - X_train.mean(axis=0)) / np.where(np.ptp(X, axis=0) == 0, 1, X.std(axis=0))


@standardize.mistake(
    "pooled-statistics", "The rows of X have a say in your means and deviations. They should not."
)
def _(X_train, X):
    both = np.vstack([X_train, X])
    return (X - both.mean(axis=0)) / np.where(np.ptp(both, axis=0) == 0, 1, both.std(axis=0))


@standardize.mistake(
    "missing-axis", "One mean and one deviation serve your whole table. Each column needs its own."
)
def _(X_train, X):
    return (X - X_train.mean()) / X_train.std()


@standardize.mistake("n-minus-one", "Your deviation divides by N − 1. This lesson's divides by N.")
def _(X_train, X):
    deviation = np.where(np.ptp(X_train, axis=0) == 0, 1, X_train.std(axis=0, ddof=1))
    return (X - X_train.mean(axis=0)) / deviation


@standardize.mistake("variance", "You divide by the variance, which is the deviation squared.")
def _(X_train, X):
    variance = np.where(np.ptp(X_train, axis=0) == 0, 1, X_train.var(axis=0))
    return (X - X_train.mean(axis=0)) / variance


@standardize.mistake("missing-brackets", "Only the mean gets divided. Subtract first, then divide.")
def _(X_train, X):
    deviation = np.where(np.ptp(X_train, axis=0) == 0, 1, X_train.std(axis=0))
    return X - X_train.mean(axis=0) / deviation


@standardize.mistake(
    "divides-by-zero", "A column whose training values are all equal has no spread to divide by."
)
def _(X_train, X):
    return (X - X_train.mean(axis=0)) / X_train.std(axis=0)


@standardize.mistake(
    "rounded-deviation",
    "Rounding can give equal values, such as three 0.1s, a deviation just above zero. "
    "Ask about the values themselves.",
)
def _(X_train, X):
    deviation = X_train.std(axis=0)
    return (X - X_train.mean(axis=0)) / np.where(deviation == 0, 1, deviation)


@standardize.mistake(
    "small-taken-for-constant",
    "A column with a tiny spread is being treated as constant. No cut-off suits all units: "
    "ask whether its values are equal.",
)
def _(X_train, X):
    deviation = X_train.std(axis=0)
    return (X - X_train.mean(axis=0)) / np.where(deviation < 1e-8, 1, deviation)


@standardize.mistake(
    "constant-column-zeroed",
    "A constant column comes out as zeros. X may hold other values there: centre them.",
)
def _(X_train, X):
    Z = (X - X_train.mean(axis=0)) / X_train.std(axis=0)
    return np.where(np.ptp(X_train, axis=0) == 0, 0, Z)


@standardize.mistake(
    "constant-column-untouched", "A constant column comes out unchanged. It is still centred."
)
def _(X_train, X):
    Z = (X - X_train.mean(axis=0)) / X_train.std(axis=0)
    return np.where(np.ptp(X_train, axis=0) == 0, X, Z)


@standardize.mistake(
    "epsilon-added",
    "A tiny number in the denominator makes a constant column's other values huge. "
    "Such a column is not divided at all.",
)
def _(X_train, X):
    return (X - X_train.mean(axis=0)) / (X_train.std(axis=0) + 1e-8)


after_scaling = Practice(
    "after_scaling",
    "a",
    options="abc",
    reasons={
        "a": "Both features then have the same spread, so the two curvatures are closer. They "
        "are not equal, since BMI and pressure are correlated.",
        "b": "That needs uncorrelated features too, and heavier patients tend to have higher "
        "pressure.",
        "c": "The least cost is the same. But the weights have new units, and the rings are "
        "drawn over the weights.",
    },
)

weights_arrived = Practice(
    "weights_arrived",
    "c",
    options="abc",
    reasons={
        "a": "Along a shallow direction, the weights can move a long way while the cost hardly "
        "changes.",
        "b": "Nothing protects a sign. Along a shallow direction, weights can pass through "
        "zero at almost no cost.",
        "c": "A low cost says that the predictions are nearly the best. Errors along shallow "
        "directions hardly show in it.",
    },
)

condition_number = Value(
    "condition_number",
    given="measurements",
    hints=[
        "Standardise the table, build H from the result, and compare its steepest and "
        "shallowest directions.",
        "`standardize` takes two tables, and here both are `measurements`. "
        "`np.linalg.eigvalsh` gives H's eigenvalues.",
        "Fill in the gaps:\n"
        "Z = standardize(___, ___)\n"
        "s = np.linalg.eigvalsh(___)\n"
        "condition_number = ___ / ___",
    ],
)


@condition_number.group("other patients", 1)
def _(rng):
    X = data.diabetes().X
    return (X[rng.choice(len(X), n, replace=False)] for n in (40, 70, 120))


def curvatures(X):
    return np.linalg.eigvalsh(X.T @ X / len(X))


def z_scores(X_train, X):
    return (X - X_train.mean(axis=0)) / X_train.std(axis=0)


@condition_number.mistake("not-standardised", "That is for the raw measurements. Standardise them.")
def _(measurements):
    return np.linalg.cond(measurements) ** 2


@condition_number.mistake("only-centred", "The columns are centred, but still in their own units.")
def _(measurements):
    return np.linalg.cond(np.cov(measurements.T))


@condition_number.mistake(
    "that-of-x", "That is the condition number of the table. H's is its square."
)
def _(measurements):
    return np.linalg.cond(z_scores(measurements, measurements))


@condition_number.mistake("upside-down", "That is the smallest eigenvalue over the largest.")
def _(measurements):
    return 1 / np.linalg.cond(np.corrcoef(measurements.T))


def gradient_descent(X, t, alpha, steps):
    """As the notebook gives it to the student, whose mistakes below call it."""
    w, b, residual = np.zeros(X.shape[1]), 0.0, -t
    costs = [residual @ residual / (2 * len(t))]
    for _ in range(steps):
        w, b = w - alpha * (X.T @ residual) / len(t), b - alpha * residual.sum() / len(t)
        residual = X @ w + b - t
        costs.append(residual @ residual / (2 * len(t)))
    return w, b, np.array(costs)


def misses(X_train, t_train, X_val, t_val, alphas, steps):
    """The validation residuals, a row for each rate."""
    runs = (gradient_descent(X_train, t_train, alpha, steps) for alpha in alphas)
    return np.array([X_val @ w + b - t_val for w, b, _ in runs])


def contest(rng, steps, fools):
    """A search with a clear winner, neither first nor last, that the function `fools` misses."""
    n, shares = 7, (0.02, 0.05, 0.12, 0.3, 0.7, 1.3)
    while True:
        X, t, X_val = draws.floats(rng, n, 2), draws.floats(rng, n) + 4, draws.floats(rng, 5, 2)
        alphas = rng.permutation(shares) / (np.linalg.norm(X, 2) ** 2 / n + 1) * 2
        # Validation targets that favour a run which stops short of the best training cost.
        w, b, _ = gradient_descent(X, t, np.sort(alphas)[rng.integers(1, 4)], steps)
        t_val = X_val @ w + b + rng.normal(0, 1, 5)
        args = X, t, X_val, t_val, alphas, steps
        scores = np.sum(misses(*args) ** 2, axis=1)
        best, second = np.argsort(scores)[:2]
        clear = scores[second] > 1.05 * scores[best] and 0 < best < len(alphas) - 1
        if clear and fools(*args) != alphas[best]:
            return args


def walkover(rng, d, steps, scale=1.0):
    """One good rate among tiny ones. It wins however runs are scored, so no seed is luckier."""
    half = rng.integers(2, 6, (3, d))
    X = np.vstack([half, -half]).astype(type(scale))
    X_val, w = X[1:5], np.full(d, rng.integers(2, 6) * scale)
    shares = np.insert(rng.permutation([0.001, 0.002, 0.004]), rng.integers(1, 3), 0.5)
    return X, X @ w, X_val, X_val @ w, shares * len(X) / np.sum(X**2), steps


def one_step_fewer(*args):
    return args[4][np.argmin(np.sum(misses(*args[:5], args[5] - 1) ** 2, axis=1))]


def one_step_more(*args):
    return args[4][np.argmin(np.sum(misses(*args[:5], args[5] + 1) ** 2, axis=1))]


def least_absolute_error(*args):
    return args[4][np.argmin(np.sum(abs(misses(*args)), axis=1))]


def best_along_the_way(*args):
    scores = [np.sum(misses(*args[:5], k + 1) ** 2, axis=1) for k in range(args[5])]
    return args[4][np.argmin(np.min(scores, axis=0))]


best_learning_rate = Exercise(
    linlab.best_learning_rate,
    hints=[
        "Make a list with one validation cost for each rate. Give a run that overflowed the "
        "worst score there is.",
        "`gradient_descent` trains and `cost` scores. `np.inf` loses to every number, and "
        "`np.argmin` gives the place of the first least entry.",
        "Fill in the gaps:\n"
        "scores = []\n"
        "for alpha in alphas:\n"
        "    w, b, _ = gradient_descent(___)\n"
        "    score = cost(___)\n"
        "    scores.append(score if ___ else ___)\n"
        "return alphas[___]",
    ],
)


@best_learning_rate.group("the lowest validation cost wins", 1.5)
def _(rng):
    """The result is one of a few rates, so each wrong way of scoring gets a case made to fail."""
    known = {mistake.id: mistake.function for mistake in best_learning_rate.mistakes}
    for name in ("training-cost", "trained-on-validation", "missing-bias", "continues-last-run"):
        yield contest(rng, 3, known[name])
    for rival in (one_step_fewer, one_step_more, least_absolute_error, best_along_the_way):
        yield contest(rng, 2, rival)


@best_learning_rate.group("integers, other scales, and a single rate", 0.5)
def _(rng):
    yield from (walkover(rng, d, 3, scale) for d, scale in ((2, 1), (1, 1e-7), (6, 1e7)))
    # The only rate diverges, but has not overflowed.
    yield *walkover(rng, 2, 3)[:4], np.array([rng.uniform(3, 4)]), 3


@best_learning_rate.group("runs that overflow", 0.5)
def _(rng):
    # In 12 steps, a rate of 1e40 ends in nan. One of 1e16 has finite weights and an infinite cost.
    X, t, X_val, t_val, alphas, steps = walkover(rng, 2, 12)
    for places, rates in (([0], [1e40]), ([1], [1e40]), ([0, 4], [1e16, 1e40])):
        yield X, t, X_val, t_val, np.insert(alphas, places, rates), steps


@best_learning_rate.group("ties", 0.5)
def _(rng):
    # One step at the rate a gives a times the true model, with no rounding, so 1 ± gap tie.
    X, X_val = np.array([[1.0], [-1], [1], [-1]]), np.array([[2.0], [3]])
    k, gap = rng.integers(1, 6), rng.choice([0.125, 0.25, 0.375])
    for alphas in ([0.25, 1 - gap, 1.5, 1 + gap, 0.5], [0.5, 1 + gap, 1 - gap, 0.25]):
        yield X, k * (X[:, 0] + 1), X_val, k * (X_val[:, 0] + 1), np.array(alphas), 1


@best_learning_rate.mistake(
    "training-cost",
    "You pick the best fit to the training set: that is what `gradient_descent`'s costs measure. "
    "Score each model on the rows held back.",
)
def _(X_train, t_train, X_val, t_val, alphas, steps):
    scores = [gradient_descent(X_train, t_train, alpha, steps)[2][-1] for alpha in alphas]
    return alphas[np.nanargmin(scores)]


@best_learning_rate.mistake(
    "trained-on-validation", "You train on the validation set. It is only for scoring."
)
def _(X_train, t_train, X_val, t_val, alphas, steps):
    scores = [gradient_descent(X_val, t_val, alpha, steps)[2][-1] for alpha in alphas]
    return alphas[np.nanargmin(scores)]


@best_learning_rate.mistake("missing-bias", "Your validation predictions leave out the bias.")
def _(X_train, t_train, X_val, t_val, alphas, steps):
    runs = [gradient_descent(X_train, t_train, alpha, steps) for alpha in alphas]
    return alphas[np.nanargmin([np.mean((X_val @ w - t_val) ** 2) for w, _, _ in runs])]


@best_learning_rate.mistake(
    "continues-last-run", "Each run goes on from where the last one ended. Start each from zeros."
)
def _(X_train, t_train, X_val, t_val, alphas, steps):
    w, b, scores = np.zeros(X_train.shape[1]), 0.0, []
    for alpha in alphas:
        for _ in range(steps):
            residual = X_train @ w + b - t_train
            w, b = w - alpha * X_train.T @ residual / len(t_train), b - alpha * residual.mean()
        scores.append(np.mean((X_val @ w + b - t_val) ** 2))
    return alphas[np.nanargmin(scores)]


@best_learning_rate.mistake("returns-index", "That is the winner's place. Return the rate itself.")
def _(X_train, t_train, X_val, t_val, alphas, steps):
    runs = [gradient_descent(X_train, t_train, alpha, steps) for alpha in alphas]
    return np.nanargmin([np.mean((X_val @ w + b - t_val) ** 2) for w, b, _ in runs])


@best_learning_rate.mistake("returns-cost", "That is the winner's cost. Return its rate.")
def _(X_train, t_train, X_val, t_val, alphas, steps):
    runs = [gradient_descent(X_train, t_train, alpha, steps) for alpha in alphas]
    return np.nanmin([np.mean((X_val @ w + b - t_val) ** 2) / 2 for w, b, _ in runs])


@best_learning_rate.mistake("highest-cost", "That rate did worst. A lower cost is better.")
def _(X_train, t_train, X_val, t_val, alphas, steps):
    runs = [gradient_descent(X_train, t_train, alpha, steps) for alpha in alphas]
    return alphas[np.nanargmax([np.mean((X_val @ w + b - t_val) ** 2) for w, b, _ in runs])]


@best_learning_rate.mistake(
    "always-last",
    "You return the last rate, whatever its cost. Is the best so far remembered, with its cost?",
)
def _(X_train, t_train, X_val, t_val, alphas, steps):
    return alphas[-1]


@best_learning_rate.mistake(
    "nan-wins",
    "A run that overflowed wins. `np.argmin` takes nan for the least, and so does a nan made 0.",
)
def _(X_train, t_train, X_val, t_val, alphas, steps):
    runs = [gradient_descent(X_train, t_train, alpha, steps) for alpha in alphas]
    return alphas[np.argmin([np.mean((X_val @ w + b - t_val) ** 2) for w, b, _ in runs])]


@best_learning_rate.mistake(
    "first-nan-stays",
    "If the first run overflows, it wins. No cost is less than nan, so nothing replaces it.",
)
def _(X_train, t_train, X_val, t_val, alphas, steps):
    runs = [gradient_descent(X_train, t_train, alpha, steps) for alpha in alphas]
    scores = [np.mean((X_val @ w + b - t_val) ** 2) for w, b, _ in runs]
    return alphas[scores.index(min(scores))]


@best_learning_rate.mistake(
    "places-shifted",
    "You drop the runs that overflowed, so places in your costs no longer match those in `alphas`.",
)
def _(X_train, t_train, X_val, t_val, alphas, steps):
    runs = [gradient_descent(X_train, t_train, alpha, steps) for alpha in alphas]
    scores = np.array([np.mean((X_val @ w + b - t_val) ** 2) for w, b, _ in runs])
    return alphas[np.argmin(scores[np.isfinite(scores)])]


@best_learning_rate.mistake(
    "last-on-a-tie", "On a tie you return the later rate. Should an equal cost replace the best?"
)
def _(X_train, t_train, X_val, t_val, alphas, steps):
    runs = [gradient_descent(X_train, t_train, alpha, steps) for alpha in alphas[::-1]]
    return alphas[::-1][np.nanargmin([np.mean((X_val @ w + b - t_val) ** 2) for w, b, _ in runs])]


@best_learning_rate.mistake(
    "smallest-on-a-tie", "On a tie you return the smaller rate. The one listed first should win."
)
def _(X_train, t_train, X_val, t_val, alphas, steps):
    alphas = np.sort(alphas)
    runs = [gradient_descent(X_train, t_train, alpha, steps) for alpha in alphas]
    return alphas[np.nanargmin([np.mean((X_val @ w + b - t_val) ** 2) for w, b, _ in runs])]


@best_learning_rate.mistake(
    "nothing-returned",
    "Does it end with `return`? If so, no rate was ever chosen. Every rate needs its turn, and "
    "any finite cost, however large, must be able to win.",
)
def _(X_train, t_train, X_val, t_val, alphas, steps):
    return None


same_winner = Practice(
    "same_winner",
    "b",
    options="abc",
    reasons={
        "a": "It is the bottom of these 40 patients' bowl. Other patients have another bowl.",
        "b": "The training cost rewards getting to the bottom. With so few patients, the last "
        "of the way down mostly fits their noise.",
        "c": "The smallest rate has not got far in 300 steps, so it fits even the training set "
        "badly.",
    },
)


def epochs_of(rng, n, d, batch_size, epochs, draw=draws.floats):
    orders = np.array([rng.permutation(n) for _ in range(epochs)])
    X = draw(rng, n, d)
    alpha = rng.uniform(0.4, 0.8) / (1 + np.max(np.sum(X**2, axis=1)))
    return X, draw(rng, n) + 2, alpha, batch_size, orders


sgd = Exercise(
    linlab.sgd,
    hints=[
        "Use two loops: one over the epochs, and inside it one over that epoch's batches.",
        "`range(0, N, batch_size)` gives where each batch starts. A slice that runs past the "
        "end just stops there. `gradient_step` averages over the rows that it is given.",
        "Fill in the gaps:\n"
        "w, b = ___, 0.0\n"
        "for order in orders:\n"
        "    for first in range(___):\n"
        "        rows = order[___]\n"
        "        w, b = gradient_step(___)\n"
        "return w, b",
    ],
)


@sgd.group("batches that divide the rows evenly", 1)
def _(rng):
    for sizes in ((12, 2, 3, 3), (10, 3, 2, 2), (12, 5, 4, 1)):
        yield epochs_of(rng, *sizes)


@sgd.group("a short last batch", 1)
def _(rng):
    for sizes in ((11, 3, 4, 2), (7, 2, 3, 3), (9, 2, 7, 2), (5, 3, 8, 2)):
        yield epochs_of(rng, *sizes)


@sgd.group("online and full batches, integers and other shapes", 1)
def _(rng):
    for sizes in (
        (9, 2, 1, 2),
        (6, 3, 6, 3),
        (6, 1, 2, 2),
        (4, 4, 2, 4),
        (3, 7, 1, 5),
        (1, 3, 1, 2),
    ):
        yield epochs_of(rng, *sizes)
    yield epochs_of(rng, 8, 3, 2, 2, draws.integers)


@sgd.mistake("drops-short-batch", "The rows left over at the end of an epoch get no step.")
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for order in orders:
        for k in range(len(t) // batch_size):
            rows = order[k * batch_size : (k + 1) * batch_size]
            residual = X[rows] @ w + b - t[rows]
            w, b = w - alpha * X[rows].T @ residual / len(rows), b - alpha * residual.mean()
    return w, b


@sgd.mistake(
    "short-batch-as-full",
    "A short last batch is divided by `batch_size`. How many rows does it really have?",
)
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for order in orders:
        for first in range(0, len(t), batch_size):
            rows = order[first : first + batch_size]
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual / batch_size
            b = b - alpha * residual.sum() / batch_size
    return w, b


@sgd.mistake(
    "divides-by-all-rows", "You divide a batch's gradient by N. It is a mean over that batch alone."
)
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for order in orders:
        for first in range(0, len(t), batch_size):
            rows = order[first : first + batch_size]
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual / len(t)
            b = b - alpha * residual.sum() / len(t)
    return w, b


@sgd.mistake("sum-not-mean", "Your steps grow with the batch. Its gradient is a mean, not a sum.")
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for order in orders:
        for first in range(0, len(t), batch_size):
            rows = order[first : first + batch_size]
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual
            b = b - alpha * residual.sum()
    return w, b


@sgd.mistake(
    "order-ignored",
    "You visit the rows in their stored order. Each epoch has its own, in `orders`.",
)
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in orders:
        for first in range(0, len(t), batch_size):
            rows = np.arange(len(t))[first : first + batch_size]
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual / len(rows)
            b = b - alpha * residual.mean()
    return w, b


@sgd.mistake(
    "first-order-reused", "Every epoch uses the first row of `orders`. Each has a row of its own."
)
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in orders:
        for first in range(0, len(t), batch_size):
            rows = orders[0][first : first + batch_size]
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual / len(rows)
            b = b - alpha * residual.mean()
    return w, b


@sgd.mistake("one-epoch", "You stop after the first epoch. Check how far `return` is indented.")
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for order in orders[:1]:
        for first in range(0, len(t), batch_size):
            rows = order[first : first + batch_size]
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual / len(rows)
            b = b - alpha * residual.mean()
    return w, b


@sgd.mistake(
    "restarts-each-epoch",
    "Only the last epoch counts. The parameters should carry over from one to the next.",
)
def _(X, t, alpha, batch_size, orders):
    for order in orders:
        w, b = np.zeros(X.shape[1]), 0.0
        for first in range(0, len(t), batch_size):
            rows = order[first : first + batch_size]
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual / len(rows)
            b = b - alpha * residual.mean()
    return w, b


@sgd.mistake(
    "shuffles-pile-up",
    "You reorder data that the last epoch reordered. Row numbers refer to X as it was given.",
)
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for order in orders:
        X, t = X[order], t[order]
        for first in range(0, len(t), batch_size):
            rows = np.arange(len(t))[first : first + batch_size]
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual / len(rows)
            b = b - alpha * residual.mean()
    return w, b


@sgd.mistake(
    "targets-not-shuffled",
    "The inputs follow the order but the targets do not, so the pairs are broken.",
)
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for order in orders:
        for first in range(0, len(t), batch_size):
            rows = order[first : first + batch_size]
            residual = X[rows] @ w + b - t[first : first + batch_size]
            w = w - alpha * X[rows].T @ residual / len(rows)
            b = b - alpha * residual.mean()
    return w, b


@sgd.mistake(
    "bias-sees-new-weights",
    "The bias's gradient uses weights that have already moved. Move both from the same point.",
)
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for order in orders:
        for first in range(0, len(t), batch_size):
            rows = order[first : first + batch_size]
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual / len(rows)
            b = b - alpha * np.mean(X[rows] @ w + b - t[rows])
    return w, b


@sgd.mistake(
    "bias-never-moves", "The bias stays at zero. It takes a step on every batch, as the weights do."
)
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for order in orders:
        for first in range(0, len(t), batch_size):
            rows = order[first : first + batch_size]
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual / len(rows)
    return w, b


@sgd.mistake(
    "all-rows-each-step", "Every step uses all of the rows. It should see only its own batch."
)
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for order in orders:
        for _ in range(0, len(t), batch_size):
            rows = order
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual / len(rows)
            b = b - alpha * residual.mean()
    return w, b


@sgd.mistake(
    "batches-overlap",
    "Each batch starts one row after the last, so they overlap. An epoch uses each row once.",
)
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for order in orders:
        for rows in (order[first : first + batch_size] for first in range(len(t))):
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual / len(rows)
            b = b - alpha * residual.mean()
    return w, b


@sgd.mistake(
    "size-taken-for-count",
    "You cut each epoch into `batch_size` batches. It is the number of rows in one batch.",
)
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for order in orders:
        for rows in np.array_split(order, batch_size):
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual / len(rows)
            b = b - alpha * residual.mean()
    return w, b


@sgd.mistake(
    "batches-evened-out",
    "You share the rows out evenly, as `np.array_split` does. Only the last batch may be short.",
)
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for order in orders:
        for rows in np.array_split(order, int(np.ceil(len(t) / batch_size))):
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual / len(rows)
            b = b - alpha * residual.mean()
    return w, b


@sgd.mistake(
    "empty-batch",
    "Your result is nan or inf when the batches divide the rows evenly. Is there one batch too "
    "many, with no rows in it?",
)
def _(X, t, alpha, batch_size, orders):
    w, b = np.zeros(X.shape[1]), 0.0
    for order in orders:
        for rows in np.split(order, range(batch_size, len(t) + 1, batch_size)):
            residual = X[rows] @ w + b - t[rows]
            w = w - alpha * X[rows].T @ residual / len(rows)
            b = b - alpha * residual.mean()
    return w, b


leads_early = Practice(
    "leads_early",
    "c",
    options="abc",
    reasons={
        "a": "That run has taken one step. An exact step is no longer than a rough one.",
        "b": "They have read the same rows, but count the steps that each has taken.",
        "c": "442 rough steps go much further than 14 better ones, or one exact one. See "
        "whether the lead lasts.",
    },
)


@OwnSample
def sample(rng):
    patients = data.diabetes()
    rows = rng.permutation(len(patients.t))[:100]
    return data.DataSet(
        patients.X[rows], patients.t[rows], patients.names, patients.labels, patients.target_label
    )


def steps_to_a_hundredth(X, share_of_limit=0.5):
    shallowest, *_, steepest = curvatures(X)
    return np.log(0.01) / np.log(1 - share_of_limit * 2 / steepest * shallowest)


my_steps = Question(
    "my_steps",
    2,
    lambda mine: steps_to_a_hundredth(z_scores(mine.X, mine.X)),
    hints=[
        "Each step multiplies that error by one factor, 1 − αs. Which eigenvalue sets α, and "
        "which one is s?",
        "You need no targets and no descent. To solve factor ** steps = 0.01, take `np.log` "
        "of both sides, or multiply in a loop and count.",
        "Fill in the gaps:\n"
        "Z = standardize(my_X, my_X)\n"
        "factor = 1 - ___ * ___\n"
        "print(np.log(___) / np.log(___))",
    ],
)


@my_steps.mistake(
    "half-as-many",
    "That is half as many. Is your rate the limit itself, or did you follow the cost, "
    "which falls as the square of the error?",
)
def _(mine):
    return steps_to_a_hundredth(z_scores(mine.X, mine.X), share_of_limit=1)


@my_steps.mistake("not-standardised", "That is for the raw measurements. Standardise them first.")
def _(mine):
    return steps_to_a_hundredth(mine.X)


def winning_costs(mine, scaled):
    """The training and validation costs of the rate that the validation set picks."""
    train, validation = (scaled[:40], mine.t[:40]), (scaled[40:], mine.t[40:])
    limit = linlab.max_learning_rate(linlab.add_bias_column(train[0]))
    rates = [rate for rate in (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1) if rate < 1.1 * limit]
    runs = [linlab.gradient_descent(*train, rate, 300) for rate in rates]
    costs = [(run[2][-1], linlab.cost(*validation, *run[:2])) for run in runs]
    return min(costs, key=lambda pair: pair[1])


my_best_cost = Question(
    "my_best_cost",
    2,
    lambda mine: winning_costs(mine, z_scores(mine.X[:40], mine.X))[1],
    rtol=0,
    atol=1,
    hints=[
        "Split first. Whose means and deviations should convert the validation patients?",
        "`best_learning_rate` gives only the rate. Run `gradient_descent` at that rate, and "
        "score its model with `cost`.",
        "Fill in the gaps:\n"
        "Z_train, Z_val = standardize(___, my_X[:40]), standardize(___, my_X[40:])\n"
        "w, b, _ = gradient_descent(___, ___, best_learning_rate(___), 300)\n"
        "print(cost(___, ___, w, b))",
    ],
)


@my_best_cost.mistake("training-cost", "That is the winner's cost on the training patients.")
def _(mine):
    return winning_costs(mine, z_scores(mine.X[:40], mine.X))[0]


@my_best_cost.mistake(
    "scaled-by-all",
    "You standardised with all 100 patients. The means and deviations come from the "
    "training set alone.",
)
def _(mine):
    return winning_costs(mine, z_scores(mine.X, mine.X))[1]


@my_best_cost.mistake(
    "scaled-separately",
    "You standardised the validation set by itself. It takes the training set's means and "
    "deviations.",
)
def _(mine):
    return winning_costs(mine, np.vstack([z_scores(X, X) for X in np.split(mine.X, [40])]))[1]
