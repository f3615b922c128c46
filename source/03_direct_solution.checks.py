"""How 03_direct_solution is marked."""

from dataclasses import replace

import numpy as np

import linlab
from linlab_grader import draws
from linlab_grader.checks import Exercise, OwnSample, Practice, Question, Value
from linlab_kit import data

# For an entry that is exactly zero, as one from integer data can be, by way of an inverse.
ATOL = 1e-8


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def well_conditioned(draw, rng, n, d, design=lambda X: X):
    """An (n, d) matrix from `draw` on which every method of fitting agrees."""
    while True:
        X = draw(rng, n, d)
        if np.linalg.cond(design(X)) < 50:
            return X


def lstsq(X, t):
    return np.linalg.lstsq(X, t, rcond=None)[0]


def sloping(rng, x, slope):
    """Targets near a line with this slope, whose bias is clear of zero."""
    return slope * x + 3 * draws.nonzero(rng) + rng.normal(0, 0.5, len(x))


def slope_of(x, t):
    return np.sum((x - x.mean()) * (t - t.mean())) / np.sum((x - x.mean()) ** 2)


def through_means(w, x, t):
    return w, t.mean() - w * x.mean()


digits_left = Practice(
    "digits_left",
    "c",
    options="abc",
    reasons={
        "a": "Each of the two terms has 16 good digits. But they agree in their leading "
        "digits, and subtracting removes those.",
        "b": "It is the squares that are subtracted. How many digits has the square of 1.7 "
        "billion?",
        "c": "Each term has 20 digits before the point, of which 16 are kept. Their true "
        "difference has only 3, so it lies wholly in what was rounded off.",
    },
)


fit_line = Exercise(
    linlab.fit_line,
    hints=[
        "Follow the two formulas in order: first the slope, from centred values, and then the "
        "bias, from the slope and the means.",
        "`x - np.mean(x)` centres x. The top and the bottom of the slope are each one "
        "`np.sum`. Do not multiply the brackets out.",
        "Fill in the gaps:\n"
        "dx, dt = x - ___, t - ___\n"
        "w = np.sum(___) / np.sum(___)\n"
        "b = ___\n"
        "return w, b",
    ],
)


@fit_line.group("everyday data", 0.5)
def _(rng):
    for n, sign in ((5, 1), (11, -1), (23, 1)):
        x = draws.floats(rng, n)
        yield x, sloping(rng, x, sign * abs(draws.nonzero(rng)))


@fit_line.group("integers, two points, repeated and small inputs", 0.5, atol=ATOL)
def _(rng):
    x = rng.permutation([-2, 0, 1, 1, 3, 4, 8]) + rng.integers(0, 4)  # its mean is not whole
    yield x, 2 * x + draws.integers(rng, 7)
    yield x, draws.floats(rng, 7)
    yield draws.floats(rng, 7), x
    yield rng.uniform(0, 1, 2) + [3, 1], draws.floats(rng, 2)
    yield 1e-3 * draws.floats(rng, 9), draws.floats(rng, 9)
    yield draws.floats(rng, 4), np.full(4, draws.nonzero(rng))


@fit_line.group("Unix times", 1, rtol=1e-3, rule="accurate_line")
def _(rng):
    # Floats near x² are 512 apart and these variances are under 60, so raw sums of squares are
    # never close. `lstsq` and `pinv` on uncentred columns cut the slope off altogether. Centring
    # only x, or only t, is good to 1e-4, and `polyfit` and QR to 1e-6: they all pass.
    for n, kind in ((7, float), (11, float), (23, float), (13, int)):
        seconds = rng.permutation(n)
        seconds[seconds.argmax()] += 1  # so that the mean has to be rounded
        x = (rng.integers(1_700_000_000, 1_800_000_000) + seconds).astype(kind)
        yield x, sloping(rng, seconds, draws.nonzero(rng))


@fit_line.mistake(
    "inaccurate-far-from-zero",
    "Your line is right near zero, but rounding ruins it far away. Sums of raw squares lose their "
    "digits there, and to `lstsq` such an x looks like the column of ones. What can you take from "
    "every x first, without changing the slope?",
)
def _(x, t):
    spread = np.mean(x * x) - x.mean() ** 2
    return through_means((np.mean(x * t) - x.mean() * t.mean()) / spread, x, t)


@fit_line.mistake("bias-first", "The numbers are right, but the slope comes first: (w, b).")
def _(x, t):
    return through_means(slope_of(x, t), x, t)[::-1]


@fit_line.mistake(
    "bias-of-centred-line",
    "Your b is the line's height at the mean of x. The bias is its height at x = 0.",
)
def _(x, t):
    return slope_of(x, t), t.mean()


@fit_line.mistake(
    "bias-sign", "The slope is right, but the line misses the point of means. Check a sign in b."
)
def _(x, t):
    return slope_of(x, t), t.mean() + slope_of(x, t) * x.mean()


@fit_line.mistake(
    "means-exchanged", "The slope is right, but in b the means of x and t have changed places."
)
def _(x, t):
    return slope_of(x, t), x.mean() - slope_of(x, t) * t.mean()


@fit_line.mistake(
    "slope-missing-from-bias", "Your b is the difference of the means. The slope belongs in it too."
)
def _(x, t):
    return slope_of(x, t), t.mean() - x.mean()


@fit_line.mistake(
    "not-centred", "That is the slope of the best line through the origin. Centre the data first."
)
def _(x, t):
    return through_means(x @ t / (x @ x), x, t)


@fit_line.mistake(
    "denominator-not-centred", "The top of your slope is centred, but the bottom uses the raw x."
)
def _(x, t):
    return through_means((x - x.mean()) @ (t - t.mean()) / (x @ x), x, t)


@fit_line.mistake(
    "mixed-divisors",
    "Your slope is N/(N − 1) times too large. `np.cov` divides by N − 1, but `np.var` by N.",
)
def _(x, t):
    return through_means(np.cov(x, t)[0, 1] / np.var(x), x, t)


@fit_line.mistake("spread-of-targets", "You divide by the spread of t. The slope is per unit of x.")
def _(x, t):
    return through_means(slope_of(t, x), x, t)


@fit_line.mistake(
    "correlation", "That is the correlation, which has no units. A slope has those of t over x."
)
def _(x, t):
    return through_means(np.corrcoef(x, t)[0, 1], x, t)


@fit_line.mistake(
    "sum-over-mean", "The top of your slope is a sum and the bottom a mean. Make them alike."
)
def _(x, t):
    return through_means(len(x) * slope_of(x, t), x, t)


@fit_line.mistake(
    "sum-of-ratios",
    "You divide sample by sample, and then add. Add up the top and the bottom first.",
)
def _(x, t):
    return through_means(np.sum((t - t.mean()) / (x - x.mean())), x, t)


monitor_bias = Practice(
    "monitor_bias",
    "b",
    options="abc",
    reasons={
        "a": "Look at the figure: the line runs through the readings. At which x does the "
        "line's height equal its bias?",
        "b": "The bias, or intercept, is the prediction at x = 0. Using a line so far "
        "outside its data is called extrapolation, and the result need not mean "
        "anything.",
        "c": "Within the 20 seconds it follows the readings well. It would be the wrong "
        "model for the 53 years before them.",
    },
)


def tables(rng, shapes):
    for n, d in shapes:
        yield well_conditioned(draws.floats, rng, n, d), draws.floats(rng, n)


def integer_tables(rng, design=lambda X: X):
    yield well_conditioned(draws.integers, rng, 7, 3, design), draws.integers(rng, 7)
    yield well_conditioned(draws.integers, rng, 9, 2, design), draws.floats(rng, 9)
    yield well_conditioned(draws.floats, rng, 5, 2, design), draws.integers(rng, 5)


normal_equations = Exercise(
    linlab.normal_equations,
    hints=[
        "Both sides begin with the transpose of X. Leave w out: it is the unknown.",
        "`X.T` is the transpose, and `@` is the matrix product. A comma returns two things.",
        "Fill in the gaps:\nreturn ___ @ ___, ___ @ ___",
    ],
)
normal_equations.group("everyday data", 1)(lambda rng: tables(rng, draws.EVERYDAY))
normal_equations.group("one row, one column, square and wide", 0.5)(
    lambda rng: tables(rng, draws.EDGES)
)
normal_equations.group("integers", 0.5)(integer_tables)


@normal_equations.mistake(
    "rows-with-rows", "Your matrix is (N, N): it pairs up samples. It should pair up features."
)
def _(X, t):
    return X @ X.T, X.T @ t


@normal_equations.mistake(
    "divided-by-n", "Both sides are divided by N. The solution is the same, but we asked for sums."
)
def _(X, t):
    return X.T @ X / len(X), X.T @ t / len(X)


@normal_equations.mistake(
    "added-ones", "You have added a column of ones. X is a design matrix already: take it as it is."
)
def _(X, t):
    return with_ones(X).T @ with_ones(X), with_ones(X).T @ t


@normal_equations.mistake("centred", "You have centred the data. Take X and t as they are.")
def _(X, t):
    X = X - X.mean(axis=0)
    return X.T @ X, X.T @ t


@normal_equations.mistake(
    "missing-transpose", "The right side needs one entry for each column of X, and not each row."
)
def _(X, t):
    return X.T @ X, X @ t


@normal_equations.mistake(
    "entrywise-matrix", "`*` multiplies entry by entry. XᵀX is a matrix product, which adds up too."
)
def _(X, t):
    return X.T * X, X.T @ t


@normal_equations.mistake(
    "entrywise-vector", "The right side has not been added up over the samples. `*` does not sum."
)
def _(X, t):
    return X.T @ X, X.T * t


@normal_equations.mistake("inverted", "You return the inverse of the matrix. Do not solve yet.")
def _(X, t):
    return np.linalg.inv(X.T @ X), X.T @ t


@normal_equations.mistake(
    "targets-unchanged", "The right side is just t. What was done to the left must be done to it."
)
def _(X, t):
    return X.T @ X, t


@normal_equations.mistake(
    "solved", "That is the solution w. Here we want the two sides of the equations."
)
def _(X, t):
    return np.linalg.solve(X.T @ X, X.T @ t)


shortest_pair = Practice(
    "shortest_pair",
    "d",
    options="abcd",
    reasons={
        "a": "That is one of the best fits, and its squares add up to 104. Can another with "
        "the same sum have less?",
        "b": "That counts BMI twice over, so it is not a best fit. The two weights must add "
        "up to 10.2.",
        "c": "Nothing is shorter, but it is not a best fit. We choose only among weights "
        "that fit equally well.",
        "d": "They add up to 10.2, and their squares to only 52. The data cannot say which "
        "copy matters, so the weight is shared.",
    },
)


# Whether a routine sees that columns are dependent turns on rounding. So these matrices are fixed,
# exactly dependent and otherwise well conditioned, and only their targets are drawn.
WIDE = (
    [[8, 0, 3, 0], [6, -1, 5, 3], [2, 5, -2, 1]],
    [[1.5, -2, 0.5, 3, 1], [2, 1, -1.5, 0.25, 4]],
    [[2, -1, 3]],
)
DEPENDENT = (
    [[1, 3, 4], [2, -1, 1], [-3, 2, -1], [4, 1, 5], [0, 5, 5]],  # a sum of two others
    [[1.5, 2, 1.5], [-2, 1, -2], [0.5, -3, 0.5], [3, -2, 3]],  # a copy
    [[1, 2, 0.5], [-2, -4, 3], [3, 6, 1], [0.5, 1, -2], [2, 4, 4], [1, 2, 3]],  # a multiple
    [[1, 1, 0], [1, 0, 1], [1, 1, 0], [1, 0, 1], [1, 0, 1]],  # ones, and both of two categories
    [[2, 0, 1], [-1, 0, 3], [4, 0, 2], [1, 0, -2]],  # zeros
    [[1, 2], [3, 6]],  # square
    [[1, -2, 3, 1], [2, -4, 6, 2]],  # wide, with dependent rows too
)

least_squares = Exercise(
    linlab.least_squares,
    hints=[
        "Two of the four routines need a square matrix that is not singular. The other two "
        "take X itself, and give the shortest best fit.",
        "`np.linalg.lstsq` returns four things, of which you want one. `np.linalg.pinv` "
        "returns a matrix, the pseudoinverse, which turns targets into weights.",
        "Fill in the gaps:\nresults = np.linalg.lstsq(___, ___)\nreturn results[___]",
    ],
)
least_squares.group("everyday data", 1)(lambda rng: tables(rng, draws.EVERYDAY))


@least_squares.group("integers, one column, square and small", 0.5, atol=ATOL)
def _(rng):
    yield from integer_tables(rng)
    yield from tables(rng, [(6, 1), (4, 4), (1, 1)])
    yield with_ones(well_conditioned(draws.floats, rng, 7, 2, with_ones)), draws.floats(rng, 7)
    yield 1e-3 * well_conditioned(draws.floats, rng, 6, 2), draws.floats(rng, 6)


@least_squares.group("more columns than rows", 0.5, atol=ATOL, rule="shortest_best_fit")
def _(rng):
    return ((np.array(X), draws.floats(rng, len(X))) for X in WIDE)


@least_squares.group("dependent columns", 1, atol=ATOL, rule="shortest_best_fit")
def _(rng):
    return ((np.array(X), draws.floats(rng, len(X))) for X in DEPENDENT)


@least_squares.mistake(
    "not-shortest",
    "With dependent columns many w fit equally well, and the normal equations alone cannot choose "
    "among them. Which of the lesson's routines promise the shortest?",
)
def _(X, t):
    return np.linalg.solve(X.T @ X, X.T @ t)


@least_squares.mistake(
    "singular-matrix",
    "Your method needs independent columns. Here XᵀX is singular, and rounding can hide that, so "
    "do not count on an error. Which of the lesson's routines work on X itself?",
)
def _(X, t):
    return np.linalg.inv(X.T @ X) @ X.T @ t


@least_squares.mistake(
    "whole-result", "`lstsq` returns four things, and the weights are only one. Read its help."
)
def _(X, t):
    return np.linalg.lstsq(X, t, rcond=None)


@least_squares.mistake(
    "added-ones", "You have added a column of ones. X is a design matrix already: take it as it is."
)
def _(X, t):
    return lstsq(with_ones(X), t)


@least_squares.mistake(
    "fitted-a-bias", "These are the weights of a model with a bias. Do not centre X or add ones."
)
def _(X, t):
    return lstsq(X - X.mean(axis=0), t - t.mean())


@least_squares.mistake(
    "returned-predictions", "These are the N best predictions. Return the D weights that make them."
)
def _(X, t):
    return X @ lstsq(X, t)


@least_squares.mistake(
    "multiplied-not-solved", "You multiply the right side by XᵀX. To find w, undo that product."
)
def _(X, t):
    return X.T @ X @ X.T @ t


@least_squares.mistake(
    "entrywise-inverse",
    "`1 / A` and `A ** -1` turn over each entry by itself. That does not undo a matrix product.",
)
def _(X, t):
    return 1 / (X.T @ X) @ X.T @ t


@least_squares.mistake(
    "one-column-at-a-time",
    "Each weight is fitted as if its column were alone. Columns overlap, so fit them together.",
)
def _(X, t):
    return X.T @ t / np.sum(X**2, axis=0)


@least_squares.mistake(
    "entrywise-product", "Your result has not been added up over the samples. `*` does not sum."
)
def _(X, t):
    return np.linalg.pinv(X) * t


@least_squares.mistake(
    "wrong-part",
    "That is the sum of squared residuals, another of the things that `lstsq` returns. Read its "
    "help.",
)
def _(X, t):
    return np.linalg.lstsq(X, t, rcond=None)[1]


def tables_for_a_bias(rng, shapes):
    for n, d in shapes:
        yield well_conditioned(draws.floats, rng, n, d, with_ones), draws.floats(rng, n)


def centred_weights(X, t):
    return lstsq(X - X.mean(axis=0), t - t.mean())


fit_linear = Exercise(
    linlab.fit_linear,
    hints=[
        "Turn X into a design matrix, fit all its weights at once, and then take the bias out "
        "from among them.",
        "Use `add_bias_column` and `least_squares`. For an array `v`, `v[0]` is one number, "
        "and `v[1:]` is all the rest.",
        "Fill in the gaps:\nweights = least_squares(___, t)\nreturn weights[___], weights[___]",
    ],
)
fit_linear.group("everyday data", 1)(lambda rng: tables_for_a_bias(rng, draws.EVERYDAY))
fit_linear.group("one column, and exact fits", 0.5, atol=ATOL)(
    lambda rng: tables_for_a_bias(rng, [(6, 1), (2, 1), (4, 3)])
)
fit_linear.group("integers", 0.5, atol=ATOL)(lambda rng: integer_tables(rng, with_ones))


@fit_linear.mistake(
    "bias-from-wrong-end",
    "You take the last weight as the bias, but your column of ones is the first.",
)
def _(X, t):
    weights = lstsq(with_ones(X), t)
    return weights[:-1], weights[-1]


@fit_linear.mistake(
    "ones-at-other-end",
    "You take the first weight as the bias, but your column of ones is the last.",
)
def _(X, t):
    weights = lstsq(np.column_stack([X, np.ones(len(X))]), t)
    return weights[1:], weights[0]


@fit_linear.mistake("bias-first", "The numbers are right, but the weights come first: (w, b).")
def _(X, t):
    weights = lstsq(with_ones(X), t)
    return weights[0], weights[1:]


@fit_linear.mistake("not-split", "That is one vector of D + 1 numbers. Return w and b separately.")
def _(X, t):
    return lstsq(with_ones(X), t)


@fit_linear.mistake("bias-left-in-weights", "Your w has D + 1 entries: the bias is still in it.")
def _(X, t):
    weights = lstsq(with_ones(X), t)
    return weights, weights[0]


@fit_linear.mistake(
    "bias-is-an-array",
    "Your b is an array of length 1. A slice keeps its axis, and an index does not.",
)
def _(X, t):
    weights = lstsq(with_ones(X), t)
    return weights[1:], weights[:1]


@fit_linear.mistake("no-bias", "This is the best model through the origin. Let b be fitted too.")
def _(X, t):
    return lstsq(X, t), 0.0


@fit_linear.mistake(
    "bias-afterwards",
    "You fit w as if b were 0, and find b afterwards. The best w depends on b: fit them together.",
)
def _(X, t):
    return lstsq(X, t), np.mean(t - X @ lstsq(X, t))


@fit_linear.mistake(
    "ones-never-added", "You take the first feature's weight as the bias. X has no column of ones."
)
def _(X, t):
    return lstsq(X, t)[1:], lstsq(X, t)[0]


@fit_linear.mistake(
    "bias-of-centred-model",
    "Your b is the prediction for the average sample. The bias is the prediction at x = 0.",
)
def _(X, t):
    return centred_weights(X, t), t.mean()


@fit_linear.mistake(
    "bias-sign", "w is right, but the model misses the point of means. Check a sign in b."
)
def _(X, t):
    return centred_weights(X, t), t.mean() + X.mean(axis=0) @ centred_weights(X, t)


@fit_linear.mistake(
    "only-targets-centred", "You centre t but not X. Each column of X must lose its own mean too."
)
def _(X, t):
    w = lstsq(X, t - t.mean())
    return w, t.mean() - X.mean(axis=0) @ w


@fit_linear.mistake(
    "first-weight-only",
    "Your w is only the first weight. An index takes one entry, and a slice many.",
)
def _(X, t):
    weights = lstsq(with_ones(X), t)
    return weights[1], weights[0]


@fit_linear.mistake(
    "one-mean-for-all", "You take one mean from the whole of X. Each column has a mean of its own."
)
def _(X, t):
    w = lstsq(X - X.mean(), t - t.mean())
    return w, t.mean() - X.mean(axis=0) @ w


weight_change = Practice(
    "weight_change",
    "a",
    options="abc",
    reasons={
        "a": "Alone, BMI also got the credit for the higher pressure that comes with it. Now "
        "pressure has a weight of its own.",
        "b": "That would be so if BMI said nothing about pressure. While pressure was left "
        "out, which feature stood in for it?",
        "c": "Their joint effect is now split between two weights. Before, BMI's weight had "
        "to carry both parts.",
    },
)


def left_over(values, x):
    w, b = through_means(slope_of(x, values), x, values)
    return values - (w * x + b)


adjusted_slope = Value(
    "adjusted_slope",
    given="patients",
    hints=[
        "You fit two lines. In the first, BMI plays the part of the target. In the second, "
        "the input is what the first line could not predict.",
        "`fit_line(inputs, targets)` returns a slope and a bias, and the line's predictions "
        "are the slope times the inputs, plus the bias.",
        "Fill in the gaps:\n"
        'pressure = patients.column("bp")\n'
        "rise, height = fit_line(___, ___)\n"
        "left_over = bmi - (___)\n"
        "adjusted_slope = fit_line(___, ___)[0]",
    ],
)


@adjusted_slope.group("other patients", 2)
def _(rng):
    everyone = data.diabetes()
    for n in (60, 90, 120):
        rows = rng.permutation(len(everyone.t))[:n]
        yield replace(everyone, X=everyone.X[rows], t=everyone.t[rows])


@adjusted_slope.mistake(
    "not-adjusted", "That is BMI's slope on its own. Take away what pressure predicts of BMI first."
)
def _(patients):
    bmi, pressure = patients.columns("bmi", "bp").T
    return slope_of(bmi, patients.t)


@adjusted_slope.mistake(
    "other-sign",
    "The size is right. What is left is the BMI less its prediction, and not the other way round.",
)
def _(patients):
    bmi, pressure = patients.columns("bmi", "bp").T
    return -slope_of(left_over(bmi, pressure), patients.t)


@adjusted_slope.mistake(
    "roles-exchanged",
    "That is pressure's weight, adjusted for BMI. In the first line, pressure is the "
    "input and BMI is the target.",
)
def _(patients):
    bmi, pressure = patients.columns("bmi", "bp").T
    return slope_of(left_over(pressure, bmi), patients.t)


@adjusted_slope.mistake(
    "first-line-reversed",
    "Your first line predicts pressure from BMI. `fit_line` takes the input first, which "
    "here is pressure.",
)
def _(patients):
    bmi, pressure = patients.columns("bmi", "bp").T
    return slope_of(bmi - slope_of(bmi, pressure) * pressure, patients.t)


@adjusted_slope.mistake(
    "used-the-prediction",
    "Your second line uses the predicted BMI. It should use what is left after taking that away.",
)
def _(patients):
    bmi, pressure = patients.columns("bmi", "bp").T
    return slope_of(bmi - left_over(bmi, pressure), patients.t)


@adjusted_slope.mistake(
    "slope-and-bias", "That is the slope and the bias together. Keep only the slope."
)
def _(patients):
    bmi, pressure = patients.columns("bmi", "bp").T
    return linlab.fit_line(left_over(bmi, pressure), patients.t)


@OwnSample
def sample(rng):
    everyone = data.diabetes()
    rows = rng.permutation(len(everyone.t))[:40]
    return replace(everyone, X=everyone.X[rows], t=everyone.t[rows])


def weights_for(patients, *names):
    return linlab.fit_linear(patients.columns(*names), patients.t)[0]


five_units = Question(
    "five_units",
    2,
    lambda patients: 5 * weights_for(patients, "bmi", "bp")[0],
    rtol=0,
    atol=0.3,
    hints=[
        "Write out both predictions, and subtract one from the other. Which terms cancel?",
        "`fit_linear` fits the plane. Its weights come in the order of the columns that you "
        "give it.",
        "Fill in the gaps:\n"
        "my_w, my_b = fit_linear(my_patients.columns(___, ___), ___)\n"
        "five_units = ___",
    ],
)


@five_units.mistake(
    "pressure-left-out",
    "That comes from BMI alone, so it does not hold pressure fixed. Fit both features together.",
)
def _(patients):
    return 5 * weights_for(patients, "bmi")[0]


@five_units.mistake(
    "one-unit", "That is the difference for one unit of BMI. How far apart are these two patients?"
)
def _(patients):
    return weights_for(patients, "bmi", "bp")[0]


@five_units.mistake(
    "no-bias",
    "Your model has no bias. `least_squares` adds no column of ones, but `fit_linear` does.",
)
def _(patients):
    return 5 * lstsq(patients.columns("bmi", "bp"), patients.t)[0]


@five_units.mistake("all-patients", "That is for all 442 patients. Use `my_patients`.")
def _(patients):
    return 5 * weights_for(data.diabetes(), "bmi", "bp")[0]


def typical_miss(fitted_on, used_on):
    w, b = linlab.fit_linear(fitted_on.X, fitted_on.t)
    return linlab.rmse(used_on.X @ w + b, used_on.t)


miss_on_everyone = Question(
    "miss_on_everyone",
    2,
    lambda patients: typical_miss(patients, data.diabetes()),
    rtol=0,
    atol=0.1,
    hints=[
        "One set of patients decides the weights and the bias. The other supplies the inputs "
        "and the targets for the residuals.",
        "Use `fit_linear` once. The RMSE is the root of the mean squared residual, with no half.",
        "Fill in the gaps:\n"
        "ten_w, ten_b = fit_linear(___, ___)\n"
        "all_misses = ___ @ ten_w + ten_b - ___\n"
        "miss_on_everyone = np.sqrt(___)",
    ],
)


@miss_on_everyone.mistake(
    "own-patients",
    "That is the miss on the 40 patients whom the model was fitted to. Use it on all 442.",
)
def _(patients):
    return typical_miss(patients, patients)


@miss_on_everyone.mistake(
    "fitted-on-everyone",
    "That model was fitted to all 442. Your clinic has only its own 40 to fit to.",
)
def _(patients):
    return typical_miss(data.diabetes(), data.diabetes())


@miss_on_everyone.mistake(
    "roles-exchanged",
    "You fitted to all 442 and scored on your 40. It should be the other way round.",
)
def _(patients):
    return typical_miss(data.diabetes(), patients)


@miss_on_everyone.mistake(
    "extra-half", "A half has crept in. The cost carries one, and the RMSE does not."
)
def _(patients):
    return typical_miss(patients, data.diabetes()) / np.sqrt(2)
