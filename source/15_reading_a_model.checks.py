"""How 15_reading_a_model is marked."""

from dataclasses import replace
from statistics import NormalDist

import matplotlib.pyplot as plt
import numpy as np

import linlab
from linlab_grader import draws
from linlab_grader.checks import Exercise, Figure, OwnSample, Practice, Question, Value
from linlab_kit import data

EVERYDAY = ((7, 3), (11, 2), (23, 7))


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def lstsq(design, t):
    return np.linalg.lstsq(design, t, rcond=None)[0]


def split(both):
    return both[1:], both[0]


def weights_of(t, *columns):
    return lstsq(with_ones(np.column_stack(columns)), t)[1:]


def inputs(rng, n, d, draw=draws.floats, limit=50):
    """A table on which every method of fitting agrees."""
    while True:
        X = draw(rng, n, d)
        if np.linalg.cond(with_ones(X)) < limit:
            return X


dose_alone = Practice(
    "dose_alone",
    "b",
    options="abc",
    reasons={
        "a": "The drug does help. But the fit compares patients who had high doses with patients "
        "who had low ones. How else do those differ?",
        "b": "A high dose marks a severe case, and severity adds more days than the dose saves.",
        "c": "They would cancel only by chance. From mild to moderate, severity adds 6 days. How "
        "many do the extra 20 mg save?",
    },
)

weight_says = Practice(
    "weight_says",
    "a",
    options="abc",
    reasons={
        "a": "It compares patients, and says no more than that. What a treatment would do is "
        "another question.",
        "b": "Nobody's cholesterol was changed in this study. Other confounders may remain, and a "
        "real treatment would move other measurements too.",
        "c": "Both fits are right, and they answer different questions. Across all the patients, "
        "higher cholesterol does go with higher scores.",
    },
)

one_hot = Exercise(
    linlab.one_hot,
    hints=[
        "Make one column for each level but the first. It asks of each value: are you this level?",
        "`levels[1:]` leaves out the first. Comparing a list with a string gives one False, so "
        "compare its entries one by one, or make it an array first.",
        "Fill in the gaps:\ncolumns = []\nfor level in ___:\n"
        "    columns.append([___ for value in values])\nreturn np.array(columns, dtype=float).___",
    ],
)


def shuffled(rng, levels, counts):
    """The values never first appear in the order of the levels, nor in that of the alphabet."""
    while True:
        values = rng.permutation(np.repeat(levels, counts)).tolist()
        if values[0] not in (levels[0], min(levels)) or len(set(values)) == 1:
            return values, list(levels)


@one_hot.group("everyday categories", 1)
def _(rng):
    yield shuffled(rng, ["never", "former", "current"], [4, 2, 3])
    yield shuffled(rng, ["placebo", "low", "medium", "high", "double"], [3, 1, 4, 2, 3])


@one_hot.group("two levels, levels that nobody has, and names within names", 1)
def _(rng):
    yield shuffled(rng, ["O", "AB", "A", "B"], [2, 3, 2, 2])
    yield shuffled(rng, ["no", "yes"], [3, 2])
    yield shuffled(rng, ["north", "south", "east", "west"], [2, 3, 0, 1])
    yield shuffled(rng, ["none", "mild", "severe"], [0, 2, 3])
    yield shuffled(rng, ["none", "mild", "severe"], [0, 0, 1])


def indicators(values, levels):
    return np.array([[value == level for level in levels] for value in values], float)


@one_hot.mistake("every-level", "The first level is the reference, and gets no column.")
def _(values, levels):
    return indicators(values, levels)


@one_hot.mistake("last-level-dropped", "You leave out the last level. The reference is the first.")
def _(values, levels):
    return indicators(values, levels[:-1])


@one_hot.mistake(
    "levels-sorted", "Your levels are in the order of the alphabet. Keep the order of `levels`."
)
def _(values, levels):
    return indicators(values, sorted(levels)[1:])


@one_hot.mistake(
    "list-compared",
    "`values == level` compares the whole list with one string. Compare each entry.",
)
def _(values, levels):
    return np.column_stack([values == level for level in levels[1:]])


@one_hot.mistake(
    "part-of-a-name", '`in` finds one string inside another, as "A" in "AB". Compare with `==`.'
)
def _(values, levels):
    return np.array([[level in value for level in levels[1:]] for value in values], float)


@one_hot.mistake(
    "reference-in-last-column",
    "A value of the first level sets column −1, which is the last. It should set none.",
)
def _(values, levels):
    return np.eye(len(levels) - 1)[[levels.index(value) - 1 for value in values]]


@one_hot.mistake("codes", "These are the levels' numbers. Each level needs a column of 0s and 1s.")
def _(values, levels):
    return np.array([levels.index(value) for value in values], float)


new_reference = Practice(
    "new_reference",
    "c",
    options="abc",
    reasons={
        "a": "The model can still give each band its own mean, and that is still the best fit.",
        "b": "The bias is the reference level's mean, and each weight is a step from there. What "
        "is the step from the highest band to the middle one?",
        "c": "The bias becomes 213, and the weights −104 and −48. They are the same three means, "
        "described from another starting point.",
    },
)

bmi_slopes = Value(
    "bmi_slopes",
    given="patients",
    hints=[
        "Fit one model with four columns. One slope is a weight, and the other a sum of two.",
        'Sex is coded 1 or 2, so `patients.column("sex") - 1` is g. `np.column_stack` joins '
        "columns.",
        'Fill in the gaps:\nx, g = patients.column("bmi"), ___\n'
        "w, b = fit_linear(np.column_stack([x, g, ___, ___]), patients.t)\n"
        "bmi_slopes = np.array([___, ___])",
    ],
)


@bmi_slopes.group("other patients", 2)
def _(rng):
    everyone = data.diabetes()
    for n in (40, 55, 70):
        rows = rng.permutation(len(everyone.t))[:n]
        yield replace(everyone, X=everyone.X[rows], t=everyone.t[rows])


def parts(patients):
    """The targets, BMI, g and blood pressure."""
    x, sex, pressure = patients.columns("bmi", "sex", "bp").T
    return patients.t, x, sex - 1, pressure


@bmi_slopes.mistake(
    "difference-for-slope", "The product's weight is the gap between the slopes, and not a slope."
)
def _(patients):
    t, x, g, pressure = parts(patients)
    return weights_of(t, x, x * g, g, pressure)[:2]


@bmi_slopes.mistake(
    "sex-not-recoded", "Your slopes are those for a sex of 0 and of 1. It is coded 1 or 2."
)
def _(patients):
    t, x, g, pressure = parts(patients)
    return np.cumsum(weights_of(t, x, x * (g + 1), g, pressure)[:2])


@bmi_slopes.mistake("pressure-left-out", "Blood pressure is missing from your model.")
def _(patients):
    t, x, g, _ = parts(patients)
    return np.cumsum(weights_of(t, x, x * g, g)[:2])


@bmi_slopes.mistake(
    "group-left-out", "Keep g itself beside the product, or both lines must meet at a BMI of 0."
)
def _(patients):
    t, x, g, pressure = parts(patients)
    return np.cumsum(weights_of(t, x, x * g, pressure)[:2])


@bmi_slopes.mistake(
    "separate-fits", "A fit for each sex gives blood pressure two weights. Here they share one."
)
def _(patients):
    t, x, g, pressure = parts(patients)
    return np.array([weights_of(t[g == k], x[g == k], pressure[g == k])[0] for k in (0, 1)])


what_suffers = Practice(
    "what_suffers",
    "a",
    options="abc",
    reasons={
        "a": "More of one weight and less of the other gives almost the same predictions, so the "
        "data can hardly choose between them.",
        "b": "If two columns are nearly the same, what happens to the predictions when some weight "
        "moves from one to the other?",
        "c": "With exact copies, lesson 3 found a whole line of equally good weights. With near "
        "copies, a little noise decides where on that line the fit lands.",
    },
)

needs_a_curve = Practice(
    "needs_a_curve",
    "b",
    options="abc",
    reasons={
        "a": "Its band is level, so a line suits it. But a few residuals are huge, and bend the "
        "ends of the Q–Q plot: the noise has heavy tails.",
        "b": "The line is too high in the middle and too low at both ends, so a squared feature "
        "would help. Study A has heavy tails, and Study C a spread that grows.",
        "c": "Its residuals centre on zero all the way along, so a line suits it. What changes is "
        "their spread.",
    },
)

plot_diagnostics = Figure(
    "plot_diagnostics",
    hints=[
        "Fit first, and find y and the residuals. Only the Q–Q plot needs them sorted.",
        "`plt.subplots(1, 2)` gives a figure and two sets of axes. Each has `scatter`, `axhline`, "
        "`set_xlabel` and `set_ylabel`. `np.sort` returns a sorted copy.",
        "Fill in the gaps:\nw, b = fit_linear(X, t)\ny = ___\n"
        "_, (left, right) = plt.subplots(1, 2)\nleft.scatter(___, ___)\nleft.axhline(0)\n"
        "right.scatter(gaussian_quantiles(___), ___)\n# and then the four labels",
    ],
)


@plot_diagnostics.group("several features", 1)
def _(rng):
    yield inputs(rng, 17, 3), 3 + draws.floats(rng, 17)


@plot_diagnostics.group("one feature, and integers", 1)
def _(rng):
    X = rng.permutation(12)[:, None]
    yield X, 3 * X[:, 0] + rng.permutation(12) ** 2 // 9


def diagnostics(first, second):
    for axes, points in zip(plt.subplots(1, 2)[1], (first, second), strict=True):
        axes.scatter(*points)
        axes.set(xlabel="x", ylabel="y")
    plt.gcf().axes[0].axhline(0)


def fitted(X, t):
    return with_ones(X) @ lstsq(with_ones(X), t)


def quantiles(t):
    return [NormalDist().inv_cdf((k + 0.5) / len(t)) for k in range(len(t))]


@plot_diagnostics.mistake(
    "other-sign", "Your residuals are t − y, as in many books. In this course they are y − t."
)
def _(X, t):
    y = fitted(X, t)
    diagnostics((y, t - y), (quantiles(t), np.sort(t - y)))


@plot_diagnostics.mistake(
    "against-targets", "Your first plot has the targets across. It needs the fitted values."
)
def _(X, t):
    y = fitted(X, t)
    diagnostics((t, y - t), (quantiles(t), np.sort(y - t)))


@plot_diagnostics.mistake("not-sorted", "The Q–Q plot needs the residuals in rising order.")
def _(X, t):
    y = fitted(X, t)
    diagnostics((y, y - t), (quantiles(t), y - t))


@plot_diagnostics.mistake(
    "sorted-in-both", "In the first plot each residual must stay with its own fitted value."
)
def _(X, t):
    y = fitted(X, t)
    diagnostics((y, np.sort(y - t)), (quantiles(t), np.sort(y - t)))


@plot_diagnostics.mistake("targets-sorted", "Your Q–Q plot shows the targets. Use the residuals.")
def _(X, t):
    y = fitted(X, t)
    diagnostics((y, y - t), (quantiles(t), np.sort(t)))


fit_weighted = Exercise(
    linlab.fit_weighted,
    hints=[
        "Scale each row, and its target, so that a plain least-squares fit does the weighting.",
        "Add the column of ones before you scale. `roots[:, None]` turns a vector into a column, "
        "which multiplies a table row by row.",
        "Fill in the gaps:\nroots = ___\ndesign = add_bias_column(X) * ___\n"
        "parameters = least_squares(design, ___)\nreturn parameters[1:], parameters[0]",
    ],
)


@fit_weighted.group("everyday data", 1)
def _(rng):
    for n, d in EVERYDAY:
        yield inputs(rng, n, d), draws.floats(rng, n), rng.uniform(0.2, 4, n)


@fit_weighted.group("one column, integers, and row weights that are tiny or zero", 1, atol=1e-8)
def _(rng):
    yield inputs(rng, 6, 1), draws.floats(rng, 6), 1e-7 * rng.uniform(0.2, 4, 6)
    yield inputs(rng, 9, 2, draws.integers), draws.integers(rng, 9), rng.permutation(9) + 1
    X = np.vstack([draws.floats(rng, 2, 2), inputs(rng, 7, 2)])
    yield X, draws.floats(rng, 9), np.append([0, 0], rng.uniform(0.2, 4, 7))


def weighted(design, t, weights):
    return np.linalg.solve(design.T * weights @ design, design.T * weights @ t)


@fit_weighted.mistake(
    "root-missing", "You scale the rows by the weights, and the fit squares them. Use their roots."
)
def _(X, t, weights):
    return split(weighted(with_ones(X), t, weights**2))


@fit_weighted.mistake(
    "root-too-many", "Each squared residual counts by only the root of its row weight."
)
def _(X, t, weights):
    return split(weighted(with_ones(X), t, np.sqrt(weights)))


@fit_weighted.mistake(
    "ones-not-scaled",
    "The column of ones must be scaled too. `fit_linear` adds its own afterwards, unscaled, so use "
    "`least_squares`.",
)
def _(X, t, weights):
    return split(lstsq(with_ones(X * np.sqrt(weights)[:, None]), t * np.sqrt(weights)))


@fit_weighted.mistake("targets-not-scaled", "You scale each row, but not its target.")
def _(X, t, weights):
    return split(lstsq(with_ones(X) * np.sqrt(weights)[:, None], t))


@fit_weighted.mistake(
    "weights-turned-over", "You divide by the row weights. A larger one should count for more."
)
def _(X, t, weights):
    return split(weighted(with_ones(X), t, 1 / weights))


@fit_weighted.mistake("not-weighted", "This is the plain fit, in which every row counts alike.")
def _(X, t, weights):
    return split(lstsq(with_ones(X), t))


BIAS_FIRST = "The numbers are right, but the weights come first: (w, b)."


@fit_weighted.mistake("bias-first", BIAS_FIRST)
def _(X, t, weights):
    return split(weighted(with_ones(X), t, weights))[::-1]


tilts_most = Practice(
    "tilts_most",
    "c",
    options="abc",
    reasons={
        "a": "It lifts the whole line a little. But it sits over the pivot of the see-saw, so it "
        "cannot tilt it.",
        "b": "It could tilt the line, but it has no reason to: the line goes through it already.",
        "c": "It has a long lever and a reason to pull. Its residual ends up small, because the "
        "line has come to meet it.",
    },
)

leverage = Exercise(
    linlab.leverage,
    hints=[
        "Build the hat matrix from the design matrix, and take its diagonal. No target is needed.",
        "`np.linalg.pinv(design)` is (X̃ᵀX̃)⁻¹X̃ᵀ, and `np.diag` reads a diagonal.",
        "Fill in the gaps:\ndesign = ___\nhat = ___ @ np.linalg.pinv(___)\nreturn ___",
    ],
)


@leverage.group("everyday data", 1)
def _(rng):
    return (inputs(rng, n, d) for n, d in EVERYDAY)


@leverage.group("one column, an exact fit, and integers", 1)
def _(rng):
    yield from (inputs(rng, 6, 1), inputs(rng, 4, 3), inputs(rng, 9, 2, draws.integers))


def hat(design):
    return design @ np.linalg.pinv(design)


@leverage.mistake("no-bias", "Your hat matrix is made from X itself. Add the column of ones.")
def _(X):
    return np.diag(hat(X))


@leverage.mistake(
    "centred-only", "Each of yours is 1/N too small. Centring leaves out the bias's own share."
)
def _(X):
    return np.diag(hat(X - X.mean(axis=0)))


@leverage.mistake("whole-matrix", "That is the whole hat matrix. Return its diagonal.")
def _(X):
    return hat(with_ones(X))


@leverage.mistake(
    "product-reversed", "Your product is in the other order, which gives the identity matrix."
)
def _(X):
    return np.ones(X.shape[1] + 1)


@leverage.mistake("inverse-missing", "You have the diagonal of X̃X̃ᵀ. An inverse belongs between.")
def _(X):
    return np.sum(with_ones(X) ** 2, axis=1)


@leverage.mistake("added-up", "That is the sum of the leverages. Return one for each row.")
def _(X):
    return X.shape[1] + 1.0


fit_huber = Exercise(
    linlab.fit_huber,
    hints=[
        "Go back and forth: the fit gives residuals, those give row weights, and those a new fit.",
        "`delta / np.maximum(size, delta)` is 1 up to delta and delta / size beyond it, and never "
        "divides by zero. Your `fit_weighted` does the rest.",
        "Fill in the gaps:\nw, b = fit_linear(X, t)\nfor _ in range(200):\n    size = ___\n"
        "    w, b = fit_weighted(X, t, ___)\nreturn w, b",
    ],
)
BY_LOSS = {"rule": "least_huber_loss", "rtol": 2e-3}


def huber_weights(r, delta):
    return delta / np.maximum(abs(r), delta)


def reweighted(X, t, delta, row_weights=huber_weights, rounds=60, design=with_ones):
    A = design(X)
    fit = lstsq(A, t)
    for _ in range(rounds):
        fit = weighted(A, t, row_weights(A @ fit - t, delta))
    return fit


def total_loss(X, t, delta, fit):
    size = abs(with_ones(X) @ fit - t)
    return np.sum(np.where(size <= delta, size**2 / 2, delta * (size - delta / 2)))


def with_outliers(rng, n, d, delta, draw=draws.floats):
    """Outliers on both sides. Reweighting needs more than 3 rounds for it, and fewer than 20."""
    while True:
        X = inputs(rng, n, d, draw, limit=15)
        t = X @ rng.uniform(1, 3, d) + 6 + delta * rng.normal(0, 0.7, n)
        t[rng.permutation(n)[:3]] += delta * rng.uniform(5, 9, 3) * [1, -1, 1]
        t = t.astype(X.dtype)
        few, enough, least = (
            total_loss(X, t, delta, reweighted(X, t, delta, rounds=rounds))
            for rounds in (3, 19, 80)
        )
        if few / least > 1 + 1e-5 and enough / least < 1 + 1e-9:
            return X, t, delta


@fit_huber.group("data with outliers", 2, **BY_LOSS)
def _(rng):
    yield with_outliers(rng, 17, 2, rng.uniform(1.5, 2.5))
    yield with_outliers(rng, 23, 3, rng.uniform(0.3, 0.6))


@fit_huber.group("one column, integers, and a delta that no residual reaches", 1, **BY_LOSS)
def _(rng):
    yield with_outliers(rng, 11, 1, 3, draws.integers)
    yield inputs(rng, 9, 2, limit=15), draws.floats(rng, 9), 40.0


@fit_huber.mistake(
    "least-squares", "This is the plain least-squares fit. Do your row weights ever change it?"
)
def _(X, t, delta):
    return split(lstsq(with_ones(X), t))


@fit_huber.mistake(
    "one-round",
    "You reweight only once. Is the `return` inside the loop, or are the residuals outside it?",
)
def _(X, t, delta):
    return split(reweighted(X, t, delta, rounds=1))


@fit_huber.mistake(
    "one-side-only", "Only misses on one side count for less. Use the size of each residual."
)
def _(X, t, delta):
    return split(reweighted(X, t, delta, lambda r, delta: delta / np.maximum(r, delta)))


@fit_huber.mistake(
    "weights-squared", "Your row weights act as their squares. Is a root missing where you scale?"
)
def _(X, t, delta):
    return split(reweighted(X, t, delta, lambda r, delta: huber_weights(r, delta) ** 2))


@fit_huber.mistake(
    "root-twice", "Your row weights act as their roots. `fit_weighted` takes the root itself."
)
def _(X, t, delta):
    return split(reweighted(X, t, delta, lambda r, delta: huber_weights(r, delta) ** 0.5))


@fit_huber.mistake(
    "delta-missing", "Beyond delta your row weight is 1 / |r|. It should be delta / |r|."
)
def _(X, t, delta):
    return split(reweighted(X, t, delta, lambda r, delta: np.where(abs(r) > delta, 1 / abs(r), 1)))


@fit_huber.mistake(
    "absolute-error", "This is the fit of the absolute error. No row weight should be above 1."
)
def _(X, t, delta):
    return linlab.fit_huber(X, t, 1e-4 * delta)


@fit_huber.mistake("bias-first", BIAS_FIRST)
def _(X, t, delta):
    return split(reweighted(X, t, delta))[::-1]


huber_resists = Practice(
    "huber_resists",
    "a",
    options="abc",
    reasons={
        "a": "Huber's loss caps the pull of a residual, but not the length of the lever. A far "
        "input can still drag the line, and so can it under the absolute error.",
        "b": "That point's pull is capped. But a small pull on a long lever can still outdo many "
        "near the pivot.",
        "c": "The odd target has a large residual and no lever, and that is just the kind of pull "
        "that Huber's loss caps.",
    },
)


@OwnSample
def sample(rng):
    everyone = data.diabetes()
    rows = rng.permutation(len(everyone.t))[:80]
    X, t = everyone.X[rows], everyone.t[rows]
    return data.DataSet(X, t, everyone.names, everyone.labels, everyone.target_label)


def cholesterol_gap(clinic, held=("ltg", "bmi")):
    return 50 * weights_of(clinic.t, clinic.columns("tc", *held))[0]


own_cholesterol = Question(
    "own_cholesterol",
    2,
    cholesterol_gap,
    rtol=0,
    atol=0.15,
    hints=[
        "What the two patients have in common must be held fixed, so it belongs in the model.",
        "`clinic.columns` takes several names. A weight is the difference that one unit makes.",
        'Fill in the gaps:\nw, b = fit_linear(clinic.columns("tc", ___), clinic.t)\nprint(___)',
    ],
)
own_cholesterol.mistake("nothing-held", "That is for cholesterol alone, with nothing held fixed.")(
    lambda clinic: cholesterol_gap(clinic, ())
)
own_cholesterol.mistake("bmi-not-held", "You hold triglycerides fixed, but not BMI.")(
    lambda clinic: cholesterol_gap(clinic, ["ltg"])
)
own_cholesterol.mistake("for-one-unit", "That is for 1 mg/dL, and the question asks about 50.")(
    lambda clinic: cholesterol_gap(clinic) / 50
)


def band_weights(clinic, held=("bp",)):
    """Those of the middle band and the highest, from the lowest."""
    x = clinic.column("bmi")
    return weights_of(clinic.t, (x >= 25) & (x < 30), x >= 30, *map(clinic.column, held))[:2]


own_band_gap = Question(
    "own_band_gap",
    2,
    lambda clinic: np.diff(band_weights(clinic))[0],
    rtol=0,
    atol=0.15,
    hints=[
        "Each weight is a step from the reference level. Neither of these bands is the reference, "
        "unless you make it so.",
        "Use `band_of` on your own BMIs, then `one_hot`, and set blood pressure beside the result.",
        'Fill in the gaps:\ncolumns = one_hot(band_of(clinic.column("bmi")), BANDS)\n'
        "w, b = fit_linear(np.column_stack([columns, ___]), clinic.t)\nprint(___)",
    ],
)
own_band_gap.mistake("from-the-reference", "That is the step from the band under 25.")(
    lambda clinic: band_weights(clinic)[1]
)
own_band_gap.mistake("pressure-left-out", "That gap does not hold blood pressure fixed.")(
    lambda clinic: np.diff(band_weights(clinic, ()))[0]
)


def slopes_without_each(clinic):
    """BMI's slope with every patient, and then with each left out in turn."""
    x, t = clinic.column("bmi"), clinic.t
    others = ~np.eye(len(t), dtype=bool)
    return weights_of(t, x)[0], np.array([weights_of(t[rows], x[rows])[0] for rows in others])


def without_the_most_influential(clinic):
    slope, slopes = slopes_without_each(clinic)
    return slopes[np.argmax(abs(slopes - slope))]


own_slope_without = Question(
    "own_slope_without",
    2,
    without_the_most_influential,
    rtol=0,
    atol=0.015,
    hints=[
        "Neither the leverage nor the residual settles it alone. Try leaving out each patient.",
        "`np.delete(X, i, axis=0)` is X without row i. A change may be upward or downward.",
        'Fill in the gaps:\nX, t = clinic.columns("bmi"), clinic.t\nslopes = []\n'
        "for i in range(len(t)):\n    slopes.append(fit_linear(___, ___)[0][0])\n"
        "print(slopes[np.argmax(___)])",
    ],
)
own_slope_without.mistake("nobody-left-out", "That is the slope with all 80 patients.")(
    lambda clinic: slopes_without_each(clinic)[0]
)
own_slope_without.mistake("size-of-the-change", "That is the change. Give the new slope itself.")(
    lambda clinic: abs(without_the_most_influential(clinic) - slopes_without_each(clinic)[0])
)
