"""How 02_vectorization is marked.

Half of each exercise's points need right values without a loop. Those cases make one axis long at
a time, so that a loop over any of them shows, and an answer made of loops still ends quickly.
"""

from dataclasses import replace

import numpy as np

import linlab
from linlab_grader import draws
from linlab_grader.checks import MIN_ROWS, Exercise, OwnSample, Practice, Question
from linlab_kit import data

LONG = MIN_ROWS + 3


bigger_table = Practice(
    "bigger_table",
    "c",
    options="abc",
    reasons={
        "a": "That holds for the loops. But on 100 rows, NumPy spends most of its time "
        "getting ready, and it does that only once.",
        "b": "NumPy still has to multiply every number. It is quick, but not free.",
        "c": "A call to NumPy has a fixed cost for getting ready, which is most of its time "
        "on a small table. So its lead grows with the table, and then levels off.",
    },
)


result_shape = Practice(
    "result_shape",
    "a",
    options="abcd",
    reasons={
        "a": "Padded on the left, `(4, 1)` becomes `(1, 4, 1)`. Then each 1 stretches to "
        "match the other array.",
        "b": "The shapes line up at the right, so the 4 sits under the middle axis. "
        "Broadcasting never reorders axes.",
        "c": "Broadcasting never removes an axis, even one of length 1.",
        "d": "They would clash if the shapes lined up at the left. Write one under the "
        "other, lined up at the right.",
    },
)


fits_table = Practice(
    "fits_table",
    ["a", "c"],
    options="abcd",
    reasons={
        "a": "It becomes `(1, 3)`, and is added to every row.",
        "b": "Lined up at the right, its 5 meets the table's 3. NumPy does not look for an "
        "axis that would fit.",
        "c": "It is stretched across, so each row gets a number of its own.",
        "d": "Its 5 meets the 3, and its 3 meets the 5. NumPy does not transpose for you.",
    },
)


column_cost = Practice(
    "column_cost",
    "b",
    options="abc",
    reasons={
        "a": "That is what we meant. Apply the three rules to `(5, 1)` and `(5,)`: what "
        "shape has `y - t`?",
        "b": "`y - t` has the shape `(5, 5)`. Only its diagonal compares a prediction with "
        "its own target.",
        "c": "An error would be kinder. But `(5,)` is padded to `(1, 5)`, and then both 1s "
        "can stretch.",
    },
)


def many_models(rng, *sizes):
    for n, d, k in sizes:
        yield draws.floats(rng, n, d), draws.floats(rng, k, d), draws.floats(rng, k)


predict_many = Exercise(
    linlab.predict_many,
    hints=[
        "One matrix product can pair every row of X with every row of W. Write down the "
        "shapes: the result must be (N, M).",
        "`(N, D) @ (D, M)` gives `(N, M)`, and `.T` transposes. An array of shape `(M,)` is "
        "added to every row of that.",
        "Fill in the gaps:\nreturn X @ ___ + ___",
    ],
)


@predict_many.group("everyday data", 0.5)
def _(rng):
    return many_models(rng, (5, 3, 4), (11, 2, 3), (7, 4, 2))


@predict_many.group("integers, equal sizes and sizes of one", 0.5)
def _(rng):
    yield from many_models(rng, (4, 4, 4), (5, 3, 3), (3, 2, 3), (3, 3, 5))
    yield from many_models(rng, (1, 3, 4), (5, 1, 3), (5, 3, 1), (1, 1, 1), (2, 7, 3))
    X, W, b = draws.integers(rng, 5, 3), draws.integers(rng, 4, 3), draws.integers(rng, 4)
    yield X, W, b
    yield X, W, draws.floats(rng, 4)
    yield X, draws.floats(rng, 4, 3), b
    yield draws.floats(rng, 5, 3), W, b


@predict_many.group("no loop over samples or models", 1, no_loops=True)
def _(rng):
    return many_models(rng, (LONG, 3, 2), (3, 2, LONG))


@predict_many.mistake("missing-bias", "These are right only when every bias is 0. Where does b go?")
def _(X, W, b):
    return X @ W.T


@predict_many.mistake(
    "missing-transpose",
    "A model's weights are a row of W, but `@` pairs the rows on its left with the columns on its "
    "right. Write down the two shapes.",
)
def _(X, W, b):
    return X @ W + b


@predict_many.mistake(
    "models-in-rows", "You have a row for each model. It should be a row for each sample."
)
def _(X, W, b):
    return W @ X.T + b[:, None]


@predict_many.mistake(
    "product-reversed",
    "Your product has shape (M, N), so b lines up with the samples. Aim for (N, M) first.",
)
def _(X, W, b):
    return W @ X.T + b


@predict_many.mistake(
    "bias-for-each-sample",
    "The biases run along the samples. Each belongs to a model, and a model is a column of Y.",
)
def _(X, W, b):
    return X @ W.T + b[:, None]


@predict_many.mistake(
    "reshaped-not-transposed",
    "`reshape` refills the same numbers row by row. It does not turn rows into columns.",
)
def _(X, W, b):
    return X @ W.reshape(X.shape[1], -1) + b


@predict_many.mistake("first-bias-only", "Every model gets the first bias. Each has its own.")
def _(X, W, b):
    return X @ W.T + b[0]


@predict_many.mistake("bias-subtracted", "The biases move your predictions the wrong way.")
def _(X, W, b):
    return X @ W.T - b


@predict_many.mistake(
    "bias-for-each-feature", "The bias is added once for each feature. It belongs outside the sum."
)
def _(X, W, b):
    return np.sum(X[:, None] * W + b[:, None], axis=2)


@predict_many.mistake(
    "bias-added-to-weights",
    "b has been added to the weights. Multiply first, and shift afterwards.",
)
def _(X, W, b):
    return X @ (W.T + b)


@predict_many.mistake(
    "squeezed", "An axis of length 1 has been dropped. The result is (N, M) even if N or M is 1."
)
def _(X, W, b):
    return np.squeeze(X @ W.T + b)


@predict_many.mistake(
    "biases-summed", "Every model gets the sum of all the biases. Each has its own."
)
def _(X, W, b):
    return X @ W.T + b.sum()


def models_and_targets(rng, *sizes):
    for X, W, b in many_models(rng, *sizes):
        yield X, draws.floats(rng, len(X)), W, b


model_costs = Exercise(
    "model_costs",
    hints=[
        "Write the shape beside every step, with N and M different. Which axis of the "
        "predictions runs over the samples?",
        "An array of shape `(N,)` lines up with the last axis, and `t[:, None]` with the "
        "first. The mean must remove the samples' axis.",
        "Fill in the gaps:\n"
        "residuals = predict_many(X, W, b) - ___\n"
        "return np.mean(residuals**2, axis=___) / 2",
    ],
)


@model_costs.group("everyday data", 0.5)
def _(rng):
    return models_and_targets(rng, (4, 2, 4), (5, 3, 4), (11, 2, 3))


@model_costs.group("integers and sizes of one", 0.5)
def _(rng):
    yield from models_and_targets(rng, (5, 3, 1), (1, 3, 4), (5, 1, 3))
    X, t, W = draws.integers(rng, 7, 3), draws.integers(rng, 7), draws.integers(rng, 4, 3)
    yield X, t, W, draws.integers(rng, 4)
    yield X, draws.floats(rng, 7), W, draws.integers(rng, 4)


@model_costs.group("no loop over samples or models", 1, no_loops=True)
def _(rng):
    return models_and_targets(rng, (LONG, 3, 2), (3, 2, LONG))


@model_costs.mistake(
    "neither-mended",
    "Both faults are still there. Print the shapes of the predictions and of t, with N "
    "and M different.",
)
def _(X, t, W, b):
    return np.mean((X @ W.T + b - t) ** 2, axis=1) / 2


@model_costs.mistake(
    "targets-along-models",
    "Your mean is over the right axis, but the targets line up with the models. Each "
    "belongs to a sample, which is a row.",
)
def _(X, t, W, b):
    return np.mean((X @ W.T + b - t) ** 2, axis=0) / 2


@model_costs.mistake(
    "averaged-over-models",
    "Your residuals are right, but you get one number for each sample. The mean should "
    "remove the samples' axis.",
)
def _(X, t, W, b):
    return np.mean((X @ W.T + b - t[:, None]) ** 2, axis=1) / 2


@model_costs.mistake(
    "averaged-everything", "The mean takes in all the models too. Each needs a cost of its own."
)
def _(X, t, W, b):
    return np.mean((X @ W.T + b - t[:, None]) ** 2) / 2


@model_costs.mistake(
    "missing-half", "Every cost is twice too large. The half was not one of the faults."
)
def _(X, t, W, b):
    return np.mean((X @ W.T + b - t[:, None]) ** 2, axis=0)


best_line = Practice(
    "best_line",
    "c",
    options="abcd",
    reasons={
        "a": "A line could touch a few points and miss all the rest by far. The cost counts "
        "every patient.",
        "b": "A level line through the middle does that too, and it ignores BMI. The cost "
        "also depends on how far away the points are.",
        "c": "That is the cost, apart from a constant factor. With 442 gaps to square for "
        "each line, it is work for a computer.",
        "d": "A residual is measured straight up or down, since only the target is being "
        "predicted.",
    },
)


def grids(rng, *sizes):
    for n, slopes, biases in sizes:
        yield tuple(draws.floats(rng, size) for size in (n, n, slopes, biases))


def residuals(x, t, ws, bs):
    """With axes for slope, bias and sample."""
    return ws[:, None, None] * x + bs[:, None] - t


cost_surface = Exercise(
    linlab.cost_surface,
    hints=[
        "Build one array of residuals with three axes: slope, bias and sample. Square it, and "
        "average the samples' axis away.",
        "`ws[:, None, None]` lies along the first of three axes. An array of shape `(N,)` "
        "lines up with the last. What shape would lie along the middle one?",
        "Fill in the gaps:\n"
        "residuals = ws[___] * x + bs[___] - t\n"
        "return np.mean(___, axis=___) / 2",
    ],
)


@cost_surface.group("everyday data", 1)
def _(rng):
    return grids(rng, (5, 3, 4), (11, 4, 2), (7, 2, 5))


@cost_surface.group("integers, equal sizes and sizes of one", 0.5)
def _(rng):
    yield from grids(rng, (5, 3, 3), (4, 4, 4), (1, 3, 2), (5, 1, 3), (5, 3, 1), (3, 1, 1))
    x, t = draws.integers(rng, 7), draws.integers(rng, 7)
    # Biases that are one apart and an odd N: some costs are sure to have a fraction.
    ws, bs = np.array([2, -1, 2, 0]) + rng.integers(1, 4), np.array([1, 0, 3]) - rng.integers(1, 4)
    yield x, t, ws, bs
    yield x, t, draws.floats(rng, 2), draws.floats(rng, 3)
    yield x, t, ws, draws.floats(rng, 3)
    yield x, draws.floats(rng, 7), ws, bs


@cost_surface.group("no loop over samples, slopes or biases", 1.5, no_loops=True)
def _(rng):
    return grids(rng, (LONG, 2, 3), (5, LONG, 2), (5, 2, LONG))


@cost_surface.mistake("missing-half", "Every cost is twice too large. Look at the formula's front.")
def _(x, t, ws, bs):
    return np.mean(residuals(x, t, ws, bs) ** 2, axis=2)


@cost_surface.mistake("sum-not-mean", "Your costs grow with the number of samples. J is a mean.")
def _(x, t, ws, bs):
    return np.sum(residuals(x, t, ws, bs) ** 2, axis=2) / 2


@cost_surface.mistake(
    "biases-in-rows",
    "You have a row for each bias, and should have one for each slope. If you use `np.meshgrid`, "
    "read about its `indexing`.",
)
def _(x, t, ws, bs):
    return np.mean(residuals(x, t, ws, bs) ** 2, axis=2).T / 2


@cost_surface.mistake(
    "averaged-everything", "The mean takes in all the lines too. Which one axis should it remove?"
)
def _(x, t, ws, bs):
    return np.mean(residuals(x, t, ws, bs) ** 2) / 2


@cost_surface.mistake(
    "averaged-over-slopes", "Your mean removes the slopes' axis. It should remove the samples'."
)
def _(x, t, ws, bs):
    return np.mean(residuals(x, t, ws, bs) ** 2, axis=0) / 2


@cost_surface.mistake(
    "averaged-over-biases", "Your mean removes the biases' axis. It should remove the samples'."
)
def _(x, t, ws, bs):
    return np.mean(residuals(x, t, ws, bs) ** 2, axis=1) / 2


@cost_surface.mistake(
    "paired-not-crossed",
    "Slope i meets only bias i. To meet every bias, slopes and biases need different axes.",
)
def _(x, t, ws, bs):
    return np.mean((ws[:, None] * x + bs[:, None] - t) ** 2, axis=1) / 2


@cost_surface.mistake(
    "square-of-mean", "You average the residuals before squaring, so misses cancel. Square first."
)
def _(x, t, ws, bs):
    return np.mean(residuals(x, t, ws, bs), axis=2) ** 2 / 2


@cost_surface.mistake(
    "bias-subtracted", "The bias has the wrong sign. Are brackets missing after a minus?"
)
def _(x, t, ws, bs):
    return np.mean(residuals(x, t, ws, -bs) ** 2, axis=2) / 2


@cost_surface.mistake(
    "divides-by-slopes", "You divide by the number of slopes. The mean is over the N samples."
)
def _(x, t, ws, bs):
    return np.sum(residuals(x, t, ws, bs) ** 2, axis=2) / (2 * len(ws))


@cost_surface.mistake(
    "not-squared", "The residuals are never squared, so misses on opposite sides cancel."
)
def _(x, t, ws, bs):
    return np.mean(residuals(x, t, ws, bs), axis=2) / 2


@cost_surface.mistake(
    "squeezed", "An axis of length 1 has been dropped. Keep both, even for one slope or one bias."
)
def _(x, t, ws, bs):
    return np.squeeze(np.mean(residuals(x, t, ws, bs) ** 2, axis=2) / 2)


def two_tables(rng, *sizes):
    for n, m, d in sizes:
        yield draws.floats(rng, n, d), draws.floats(rng, m, d)


def squared_lengths(A):
    return np.sum(A**2, axis=1)


squared_distances = Exercise(
    linlab.squared_distances,
    hints=[
        "Give the rows of A one axis, the rows of B another, and the features a third. Then "
        "add up along the features.",
        "`A[:, None, :]` has the shape `(N, 1, D)`, which broadcasts with `(M, D)`. If you "
        "use the second form, `np.maximum` can keep it from going below zero.",
        "Fill in the gaps:\ndifferences = A[___] - B  # (N, M, D)\nreturn np.sum(___, axis=___)",
    ],
)


@squared_distances.group("everyday data", 0.5)
def _(rng):
    return two_tables(rng, (5, 4, 3), (3, 7, 2), (7, 2, 5))


@squared_distances.group("integers, equal rows, equal sizes and sizes of one", 0.5)
def _(rng):
    yield from two_tables(rng, (4, 4, 2), (3, 3, 3), (1, 4, 3), (4, 1, 3), (3, 5, 1), (2, 3, 7))
    A, whole = draws.floats(rng, 4, 3), draws.integers(rng, 5, 3)
    yield A, A
    yield 0.01 * A, 0.01 * A[:0:-1]
    yield whole, draws.integers(rng, 2, 3)
    yield whole, A
    yield A, whole


@squared_distances.group("never below zero, for large coordinates", 0.5, rule="never_negative")
def _(rng):
    # Rows lie in two tight clusters, so that moving the origin does not stop the cancellation.
    # Multiplied out, each of the 200 distances within a cluster is rounding error of either sign.
    for n, m, d, size in ((12, 10, 3, 1e8), (10, 14, 2, 1e9), (12, 12, 5, 1e7)):
        centres = size * rng.uniform(1, 2, (2, d)) * [[1], [-1]]
        yield tuple(centres[np.arange(k) % 2] + rng.normal(0, 1e-11 * size, (k, d)) for k in (n, m))


@squared_distances.group("no loop over rows", 1.5, no_loops=True)
def _(rng):
    return two_tables(rng, (LONG, 2, 3), (3, LONG, 2))


@squared_distances.mistake(
    "below-zero",
    "Your formula is right on paper, but rounding takes a difference of large numbers below zero. "
    "What is the least that a squared distance can be?",
)
def _(A, B):
    return squared_lengths(A)[:, None] + squared_lengths(B) - 2 * A @ B.T


@squared_distances.mistake("took-the-root", "These are the distances. We want their squares.")
def _(A, B):
    return np.linalg.norm(A[:, None] - B, axis=2)


@squared_distances.mistake(
    "missing-two", "Multiply out (p − q)² again. How many times does the product pq appear?"
)
def _(A, B):
    return squared_lengths(A)[:, None] + squared_lengths(B) - A @ B.T


@squared_distances.mistake(
    "cross-term-added", "That is the squared length of p + q. A row's distance from itself is 0."
)
def _(A, B):
    return np.sum((A[:, None] + B) ** 2, axis=2)


@squared_distances.mistake(
    "missing-cross-term", "You add the two squared lengths, but nothing compares p with q."
)
def _(A, B):
    return squared_lengths(A)[:, None] + squared_lengths(B)


@squared_distances.mistake(
    "lengths-along-one-axis",
    "Both sets of squared lengths run across the table. Those of A belong to its rows.",
)
def _(A, B):
    return np.maximum(squared_lengths(A) + squared_lengths(B) - 2 * A @ B.T, 0)


@squared_distances.mistake(
    "paired-not-crossed",
    "Row i of A meets only row i of B. To meet every row, the two need different axes.",
)
def _(A, B):
    return np.sum((A - B) ** 2, axis=1)


@squared_distances.mistake(
    "rows-for-b", "You have a row for each row of B. It should be one for each row of A."
)
def _(A, B):
    return np.sum((A - B[:, None]) ** 2, axis=2)


@squared_distances.mistake(
    "square-of-sum", "You add the differences before squaring, so they cancel. Square each first."
)
def _(A, B):
    return np.sum(A[:, None] - B, axis=2) ** 2


@squared_distances.mistake(
    "mean-not-sum", "You average over the features. A squared distance adds them up."
)
def _(A, B):
    return np.mean((A[:, None] - B) ** 2, axis=2)


@squared_distances.mistake(
    "summed-over-rows", "Your sum removes the axis of B's rows. It should remove the features'."
)
def _(A, B):
    return np.sum((A[:, None] - B) ** 2, axis=1)


@squared_distances.mistake(
    "absolute-differences", "You add up the sizes of the differences, and not their squares."
)
def _(A, B):
    return np.sum(np.abs(A[:, None] - B), axis=2)


@squared_distances.mistake(
    "max-not-maximum",
    "You keep only the largest entry of each column. In `np.max(a, 0)` the 0 is an axis, and not "
    "a number to compare with.",
)
def _(A, B):
    return np.max(np.sum((A[:, None] - B) ** 2, axis=2), axis=0)


bright_stripe = Practice(
    "bright_stripe",
    "b",
    options="abc",
    reasons={
        "a": "The function never saw the diagnoses, and there are bright stripes among the "
        "benign biopsies too.",
        "b": "Its row holds its distance from every biopsy, and they are all large. It is an "
        "outlier in its inputs, and worth a second look.",
        "c": "Read the colour bar: bright means far apart.",
    },
)


more_alike = Practice(
    "more_alike",
    "a",
    options="abc",
    reasons={
        "a": "Their block, at the top left, is the darkest. Malignant biopsies differ from "
        "benign ones, and also more from each other.",
        "b": "Their block is at the bottom right. Is it darker or brighter than the one at "
        "the top left?",
        "c": "Those pairs fill the two blocks off the diagonal, which are the brightest.",
    },
)


@OwnSample
def sample(rng):
    everyone = data.diabetes()
    rows = rng.permutation(len(everyone.t))[:50]
    return replace(everyone, X=everyone.X[rows], t=everyone.t[rows])


def lines_near_the_best(patients, margin=1.05, centre=None):
    x = patients.column("bmi")
    x = x - (x.mean() if centre is None else centre)
    costs = linlab.cost_surface(x, patients.t, np.arange(0, 20.5, 0.5), np.arange(100, 201))
    return np.sum(costs <= margin * costs.min())


nearly_best = Question(
    "nearly_best",
    2,
    lines_near_the_best,
    rtol=0,
    atol=0.5,
    hints=[
        "You need every line's cost, then the least of them, and then a count. Centre the BMI "
        "first.",
        "`cost_surface` gives the table, and `.min()` its least entry. A comparison gives "
        "True and False, which `np.sum` counts as 1 and 0.",
        "Fill in the gaps:\n"
        'my_bmi = my_patients.column("bmi")\n'
        "my_costs = cost_surface(___, my_patients.t, ___, ___)\n"
        "nearly_best = np.sum(my_costs <= ___)",
    ],
)


@nearly_best.mistake(
    "not-centred",
    "You used BMI as it was measured, and then no good line has a bias in this range. "
    "Centre it first.",
)
def _(patients):
    return lines_near_the_best(patients, centre=0)


@nearly_best.mistake("best-left-out", "You are one short. The best line counts too.")
def _(patients):
    return lines_near_the_best(patients) - 1


@nearly_best.mistake(
    "the-others",
    "That is the number of lines that cost more. Check which way your comparison points.",
)
def _(patients):
    return 41 * 101 - lines_near_the_best(patients)


@nearly_best.mistake("all-patients", "That is for all 442 patients. Use `my_patients`.")
def _(patients):
    return lines_near_the_best(data.diabetes())


def gap_of_closest(patients, scaled=True, sign=1):
    X = patients.X / patients.X.std(axis=0) if scaled else patients.X
    i, k = np.triu_indices(len(X), 1)
    pair = np.argmin(sign * np.sum((X[i] - X[k]) ** 2, axis=1))
    return abs(patients.t[i[pair]] - patients.t[k[pair]])


closest_gap = Question(
    "closest_gap",
    2,
    gap_of_closest,
    rtol=0,
    atol=0.5,
    hints=[
        "Make the table of distances between your patients. Its least entries are on the "
        "diagonal, and those are not pairs of two people.",
        "`np.fill_diagonal(table, np.inf)` changes a table so that its diagonal is never "
        "least. `np.argwhere(mask)` lists the row and column of each True.",
        "Fill in the gaps:\n"
        "scaled = my_patients.X / ___\n"
        "apart = squared_distances(___, ___)\n"
        "np.fill_diagonal(apart, np.inf)\n"
        "i, k = np.argwhere(apart == ___)[0]\n"
        "closest_gap = abs(___)",
    ],
)


@closest_gap.mistake(
    "same-patient", "Every patient is nearest to themselves. Leave out the diagonal of the table."
)
def _(patients):
    return 0


@closest_gap.mistake(
    "not-scaled",
    "Without scaling, the features with the largest numbers decide. Divide each column by "
    "its own standard deviation.",
)
def _(patients):
    return gap_of_closest(patients, scaled=False)


@closest_gap.mistake(
    "furthest-pair", "That is for the two who are least alike. Alike means a small distance."
)
def _(patients):
    return gap_of_closest(patients, sign=-1)


@closest_gap.mistake("negative", "The size is right. Take the lower score from the higher.")
def _(patients):
    return -gap_of_closest(patients)
