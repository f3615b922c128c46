"""How 01_linear_model is marked."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

import linlab
from linlab_grader import draws
from linlab_grader.checks import Exercise, Figure, OwnSample, Practice, Question
from linlab_kit import data


def everyday_pairs(rng):
    """Predictions that miss on both sides, and are too high on the whole, yet beat the mean."""
    for n in (5, 11, 23):
        t = draws.floats(rng, n)
        t = t * 3 / t.std()
        signs = np.where(np.arange(n) % 3 == 0, -1, 1)
        yield t + signs * rng.uniform(0.3, 2.5, n), t


def unusual_pairs(rng):
    """Integers on either side or both, with odd residuals; tiny and large values; a bad model."""
    t = rng.permutation(np.arange(-3, 5)) + rng.integers(1, 4)
    yield t + rng.choice([-5, -3, 1, 3, 7], 8), t
    yield draws.floats(rng, 8), t
    yield t, draws.floats(rng, 8)
    yield 0.01 * draws.floats(rng, 9), 0.01 * draws.floats(rng, 9)
    yield 5000 - 300 * rng.random(6), 1000 * draws.floats(rng, 6)


def unusual_pairs_and_one_sample(rng):
    yield from unusual_pairs(rng)
    yield draws.floats(rng, 1), draws.floats(rng, 1)


predict = Exercise(
    linlab.predict,
    hints=[
        "Each prediction is one row of X times the weights, added up, and then shifted by the "
        "bias.",
        "`@` multiplies and adds up, for every row at once. A number added to an array is "
        "added to each entry.",
        "Fill in the gaps:\nreturn ___ @ ___ + ___",
    ],
)


@predict.group("everyday data", 1)
def _(rng):
    return ((X, w, b) for X, _, w, b in draws.models(rng))


@predict.group("one row, one column, square and wide", 0.5)
def _(rng):
    return ((X, w, b) for X, _, w, b in draws.models(rng, draws.EDGES))


@predict.group("integers", 0.5)
def _(rng):
    return ((X, w, b) for X, _, w, b in draws.integer_models(rng))


@predict.mistake("missing-bias", "These predictions are right only when b is 0. Where does b go?")
def _(X, w, b):
    return X @ w


@predict.mistake(
    "entrywise-product",
    "`*` multiplies entry by entry, and leaves D numbers in each row. A prediction adds them up.",
)
def _(X, w, b):
    return X * w + b


@predict.mistake(
    "bias-for-each-feature", "The bias is added once for each feature. It belongs outside the sum."
)
def _(X, w, b):
    return np.sum(X * w + b, axis=1)


@predict.mistake("bias-subtracted", "The bias moves your predictions the wrong way.")
def _(X, w, b):
    return X @ w - b


@predict.mistake(
    "bias-added-to-weights",
    "b has been added to the weights. Multiply first, and shift afterwards.",
)
def _(X, w, b):
    return X @ (w + b)


@predict.mistake(
    "summed-everything", "The sum runs over the samples too. Each row needs a sum of its own."
)
def _(X, w, b):
    return np.sum(X * w) + b


@predict.mistake(
    "summed-down-columns", "The sum runs down the columns, but a sample is a row. Check the axis."
)
def _(X, w, b):
    return np.sum(X * w, axis=0) + b


@predict.mistake(
    "squeezed", "With one row you return a bare number. The result is (N,) even when N is 1."
)
def _(X, w, b):
    return np.squeeze(X @ w + b)


smaller_misses = Practice(
    "smaller_misses",
    "b",
    options="abc",
    reasons={
        "a": "Bunched predictions only mean that the model says much the same of everybody. "
        "A miss is the distance up or down to the diagonal.",
        "b": "A point's distance above or below the diagonal is that patient's miss. The "
        "gain is real, but modest.",
        "c": "That shows that both are right on average. How far do single points stray from it?",
    },
)


worst_cases = Practice(
    "worst_cases",
    "c",
    options="abc",
    reasons={
        "a": "They were picked by how they ended, which nobody knows at the first visit. In "
        "the figure, do the points on the far right lie 50 above the diagonal?",
        "b": "Even the true model would show such a gap, as long as chance plays a part. How "
        "were these patients picked?",
        "c": "Picking the highest scores also picks those whom chance pushed up. The next "
        "figure picks patients by their predictions instead.",
    },
)


add_bias_column = Exercise(
    linlab.add_bias_column,
    hints=[
        "Make one 1 for each row of X, and set that column to the left of X.",
        "`len(X)` is the number of rows. `np.column_stack` takes one argument: a list, in "
        "square brackets.",
        "Fill in the gaps:\nones = np.ones(___)\nreturn np.column_stack([___, ___])",
    ],
)


@add_bias_column.group("everyday data", 0.5)
def _(rng):
    return ((draws.floats(rng, *shape),) for shape in draws.EVERYDAY)


@add_bias_column.group("integers, other shapes, and columns that are constant already", 0.5)
def _(rng):
    yield from ((draws.floats(rng, *shape),) for shape in draws.EDGES)
    yield (draws.integers(rng, 6, 2),)
    yield (np.column_stack([np.ones(5), draws.floats(rng, 5)]),)


@add_bias_column.mistake("ones-last", "The ones are there, but in the last column. They go first.")
def _(X):
    return np.column_stack([X, np.ones(len(X))])


@add_bias_column.mistake(
    "row-of-ones", "That adds a sample of ones. Each sample needs one more feature: a column."
)
def _(X):
    return np.vstack([np.ones(X.shape[1]), X])


@add_bias_column.mistake(
    "column-of-zeros", "The new column is zero, so its weight could never change a prediction."
)
def _(X):
    return np.column_stack([np.zeros(len(X)), X])


@add_bias_column.mistake(
    "overwrites-first-column", "The ones have replaced the first feature. Keep all D of them."
)
def _(X):
    return np.column_stack([np.ones(len(X)), X[:, 1:]])


@add_bias_column.mistake(
    "flattened", "The matrix has become one long vector. Without an axis, NumPy flattens it."
)
def _(X):
    return np.append(np.ones(len(X)), X)


@add_bias_column.mistake(
    "inserted-without-axis",
    "You get one long vector with a single 1. Without an axis, NumPy flattens X.",
)
def _(X):
    return np.insert(X, 0, 1)


plot_residuals = Figure(
    "plot_residuals",
    hints=[
        "Each dot needs two numbers: how far across it is, and how far up. Which array gives each?",
        "`plt.scatter` takes the horizontal values first. Then call `plt.xlabel` and "
        "`plt.ylabel`, each with some text.",
        'Fill in the gaps:\nplt.scatter(___, ___)\nplt.xlabel("___")\nplt.ylabel("___")',
    ],
)
plot_residuals.group("everyday data", 1)(everyday_pairs)


@plot_residuals.mistake(
    "against-targets",
    "The targets are on your horizontal axis. Regression to the mean tilts that plot even "
    "for a correct model, so use the predictions.",
)
def _(y, t):
    plt.scatter(t, y - t)


@plot_residuals.mistake(
    "other-sign",
    "Those are the statisticians' residuals. In this course a residual is the prediction "
    "less the target.",
)
def _(y, t):
    plt.scatter(y, t - y)


@plot_residuals.mistake(
    "targets-not-residuals", "The targets are on your vertical axis. It should show each miss."
)
def _(y, t):
    plt.scatter(y, t)


@plot_residuals.mistake(
    "sizes-only",
    "Your residuals have lost their signs. The plot should show which way each prediction misses.",
)
def _(y, t):
    plt.scatter(y, np.abs(y - t))


@plot_residuals.mistake(
    "against-position", "Your horizontal axis counts the samples. It should show their predictions."
)
def _(y, t):
    plt.plot(y - t, "o")


squared_error = Exercise(
    linlab.squared_error,
    hints=[
        "Find each residual, square it, and then halve it.",
        "A power is `**`, and arithmetic on arrays works entry by entry. Brackets decide what "
        "is squared.",
        "Fill in the gaps:\nresiduals = ___\nreturn ___ ** 2 / ___",
    ],
)
squared_error.group("everyday data", 0.5)(everyday_pairs)
squared_error.group("integers, other scales and one sample", 0.5)(unusual_pairs_and_one_sample)
ONE_FOR_EACH = "That is one number for all the samples. A loss is one number for each."


@squared_error.mistake("missing-half", "Each loss is twice too large. Look at the formula's front.")
def _(y, t):
    return (y - t) ** 2


@squared_error.mistake("half-inside-square", "The half has been squared too. Square, then halve.")
def _(y, t):
    return ((y - t) / 2) ** 2


@squared_error.mistake("summed", ONE_FOR_EACH)
def _(y, t):
    return np.sum((y - t) ** 2) / 2


@squared_error.mistake("averaged", ONE_FOR_EACH)
def _(y, t):
    return np.mean((y - t) ** 2) / 2


@squared_error.mistake(
    "difference-of-squares", "You square y and t apart. Take the residual first, and square that."
)
def _(y, t):
    return (y**2 - t**2) / 2


@squared_error.mistake("floor-division", "`//` rounds down to a whole number. `/` does not.")
def _(y, t):
    return (y - t) ** 2 // 2


@squared_error.mistake(
    "missing-brackets", "Only t is squared, and only y is halved. Put the residual in brackets."
)
def _(y, t):
    return y / 2 - t**2


@squared_error.mistake(
    "only-target-squared", "Only t is squared. The square belongs outside the brackets."
)
def _(y, t):
    return (y - t**2) / 2


@squared_error.mistake(
    "doubled-not-squared", "That is just the residual. `* 2` doubles, and a power is `**`."
)
def _(y, t):
    return y - t


absolute_error = Exercise(
    linlab.absolute_error,
    hints=[
        "A miss of −3 should cost the same as a miss of 3.",
        "`np.abs` drops the sign of every entry of an array.",
        "Fill in the gap:\nreturn np.abs(___)",
    ],
)
absolute_error.group("everyday data", 0.5)(everyday_pairs)
absolute_error.group("integers, other scales and one sample", 0.5)(unusual_pairs_and_one_sample)


@absolute_error.mistake("keeps-sign", "That is the residual. A miss below the target counts too.")
def _(y, t):
    return y - t


@absolute_error.mistake("extra-half", "Only the squared error carries a half.")
def _(y, t):
    return np.abs(y - t) / 2


@absolute_error.mistake(
    "difference-of-sizes", "You drop the signs of y and t. It is the residual's sign that must go."
)
def _(y, t):
    return np.abs(y) - np.abs(t)


@absolute_error.mistake("summed", ONE_FOR_EACH)
def _(y, t):
    return np.sum(np.abs(y - t))


@absolute_error.mistake("averaged", ONE_FOR_EACH)
def _(y, t):
    return np.mean(np.abs(y - t))


@absolute_error.mistake(
    "norm", "That is the length of the whole vector of residuals. A loss is one number for each."
)
def _(y, t):
    return np.linalg.norm(y - t)


@absolute_error.mistake(
    "one-sided", "A prediction that is too low costs you nothing. It is a miss too."
)
def _(y, t):
    return np.maximum(y - t, 0)


loss_growth = Practice(
    "loss_growth",
    "a",
    options="abc",
    reasons={
        "a": "The squared error goes from 0.5 to 8, and the absolute error from 1 to 4.",
        "b": "8 is the new squared error. What was it when the residual was 1?",
        "c": "Work out half the square of 1, and half the square of 4.",
    },
)


typo_in_bmi = Practice(
    "typo_in_bmi",
    "c",
    options="abc",
    reasons={
        "a": "A wrong input makes a residual too. What would a line of slope 4 predict for a "
        "BMI of 226?",
        "b": "That was so for a wrong target. But at a BMI of 226, a small turn of the line "
        "changes this residual by more than all the others together.",
        "c": "So far out, a small turn of the line changes this residual by more than all "
        "the others together. Under either loss it pays to turn.",
    },
)


cost = Exercise(
    linlab.cost,
    hints=[
        "There are three steps: predict, find each sample's loss, and average the losses.",
        "You have written `predict` and `squared_error`, and the second has the half already. "
        "`np.mean` averages.",
        "Fill in the gaps:\ny = predict(___, ___, ___)\nreturn np.mean(___)",
    ],
)
cost.group("everyday data", 1)(draws.models)
cost.group("one row, one column, square and wide", 0.5)(lambda rng: draws.models(rng, draws.EDGES))
cost.group("integers", 0.5)(draws.integer_models)


@cost.mistake("missing-half", "Your cost is twice too large. Each sample's loss carries a half.")
def _(X, t, w, b):
    return np.mean((X @ w + b - t) ** 2)


@cost.mistake(
    "halved-twice", "Your cost is half what it should be. `squared_error` has its half already."
)
def _(X, t, w, b):
    return np.mean((X @ w + b - t) ** 2) / 4


@cost.mistake("sum-not-mean", "Your cost grows with the number of samples. J is a mean loss.")
def _(X, t, w, b):
    return np.sum((X @ w + b - t) ** 2) / 2


@cost.mistake(
    "times-n", "`/ 2 * N` halves and then multiplies by N. To divide by both, use brackets."
)
def _(X, t, w, b):
    return np.sum((X @ w + b - t) ** 2) / 2 * len(t)


@cost.mistake("divides-by-features", "You divide by D, the columns. The mean is over the N rows.")
def _(X, t, w, b):
    return np.sum((X @ w + b - t) ** 2) / (2 * len(w))


@cost.mistake("missing-bias", "This is the cost of a model whose bias is 0. Where does b go?")
def _(X, t, w, b):
    return np.mean((X @ w - t) ** 2) / 2


@cost.mistake("bias-subtracted", "The bias has the wrong sign. Are brackets missing after a minus?")
def _(X, t, w, b):
    return np.mean((t - X @ w + b) ** 2) / 2


@cost.mistake(
    "square-of-sum", "You add the residuals before squaring, so misses cancel. Square each first."
)
def _(X, t, w, b):
    return np.sum(X @ w + b - t) ** 2 / (2 * len(t))


@cost.mistake("norm-not-squared", "`np.linalg.norm` is the root of the sum of squares. J has none.")
def _(X, t, w, b):
    return np.linalg.norm(X @ w + b - t) / (2 * len(t))


@cost.mistake("not-averaged", "These are the N losses. The cost is one number made from them.")
def _(X, t, w, b):
    return (X @ w + b - t) ** 2 / 2


@cost.mistake(
    "column-against-vector",
    "A column (N, 1) less a vector (N,) is an (N, N) table of every pair. Keep both as (N,).",
)
def _(X, t, w, b):
    return np.mean(((X @ w + b)[:, None] - t) ** 2) / 2


@cost.mistake(
    "square-of-mean", "You average the residuals before squaring, so misses cancel. Square first."
)
def _(X, t, w, b):
    return np.mean(X @ w + b - t) ** 2 / 2


least_cost = Practice(
    "least_cost",
    "b",
    options="abc",
    reasons={
        "a": "The cost is a smooth curve, with no spike between the slopes that were tried. "
        "What would a cost of zero say about each residual?",
        "b": "A line gives them all one prediction, so it must miss some of them. Only other "
        "features could tell them apart.",
        "c": "Each of these lines has the best bias for its slope. Could any line pass "
        "through every point?",
    },
)


rmse = Exercise(
    linlab.rmse,
    hints=[
        "Read the name backwards: error, then squared, then mean, then root.",
        "Use `np.mean` and `np.sqrt`. `squared_error` has a half, which RMSE does not.",
        "Fill in the gaps:\nsquares = ___\nreturn np.sqrt(___)",
    ],
)
rmse.group("everyday data", 0.5)(everyday_pairs)
rmse.group("integers, other scales and one sample", 0.5)(unusual_pairs_and_one_sample)


@rmse.mistake("missing-root", "That is the mean squared error, still in squared units.")
def _(y, t):
    return np.mean((y - t) ** 2)


@rmse.mistake("extra-half", "A half has crept in. `squared_error` carries one, and RMSE does not.")
def _(y, t):
    return np.sqrt(np.mean((y - t) ** 2 / 2))


@rmse.mistake("sum-not-mean", "Yours grows with the number of samples. The M stands for mean.")
def _(y, t):
    return np.sqrt(np.sum((y - t) ** 2))


@rmse.mistake(
    "root-before-mean", "That is the mean absolute error. The root comes last, after the mean."
)
def _(y, t):
    return np.mean(np.sqrt((y - t) ** 2))


@rmse.mistake("n-outside-root", "You divide by N after the root. The whole mean goes under it.")
def _(y, t):
    return np.sqrt(np.sum((y - t) ** 2)) / len(t)


@rmse.mistake(
    "standard-deviation", "That is the residuals' spread about their own mean, not about zero."
)
def _(y, t):
    return np.std(y - t)


@rmse.mistake("square-of-mean", "You average the residuals before squaring, so misses cancel.")
def _(y, t):
    return np.sqrt(np.mean(y - t) ** 2)


@rmse.mistake(
    "halved-not-rooted",
    "That is half the mean square, with no root. Beware that `a ** 1/2` means `(a ** 1) / 2`.",
)
def _(y, t):
    return np.mean((y - t) ** 2) / 2


@rmse.mistake("n-minus-one", "You divide by N − 1. This is a plain mean, over all N samples.")
def _(y, t):
    return np.sqrt(np.sum((y - t) ** 2) / (len(t) - 1))


r_squared = Exercise(
    linlab.r_squared,
    hints=[
        "Find two sums of squares: the model's misses, and the misses of always guessing the "
        "mean target.",
        "`t - np.mean(t)` holds that guess's misses, apart from their sign. `np.sum` adds up.",
        "Fill in the gaps:\n"
        "model = np.sum(___ ** 2)\n"
        "guess = np.sum(___ ** 2)\n"
        "return 1 - ___ / ___",
    ],
)
r_squared.group("everyday data", 1)(everyday_pairs)
r_squared.group("integers, other scales and bad models", 1)(unusual_pairs)


@r_squared.mistake(
    "missing-one-minus", "That is the share left unexplained. A perfect model should score 1."
)
def _(y, t):
    return np.sum((y - t) ** 2) / np.sum((t - t.mean()) ** 2)


@r_squared.mistake(
    "spread-of-predictions",
    "The denominator is the spread of y. It should not depend on the model.",
)
def _(y, t):
    return 1 - np.sum((y - t) ** 2) / np.sum((y - y.mean()) ** 2)


@r_squared.mistake(
    "mean-of-predictions", "The guess to beat is the mean target, not the mean of y."
)
def _(y, t):
    return 1 - np.sum((y - t) ** 2) / np.sum((t - y.mean()) ** 2)


@r_squared.mistake("not-centred", "You compare with always guessing 0, not with guessing the mean.")
def _(y, t):
    return 1 - np.sum((y - t) ** 2) / np.sum(t**2)


@r_squared.mistake(
    "squared-correlation",
    "That is the squared correlation. It forgives predictions that are all shifted; R² does not.",
)
def _(y, t):
    return np.corrcoef(y, t)[0, 1] ** 2


@r_squared.mistake("extra-half", "The numerator has a half, perhaps from `squared_error`.")
def _(y, t):
    return 1 - np.sum((y - t) ** 2 / 2) / np.sum((t - t.mean()) ** 2)


@r_squared.mistake("sum-over-mean", "The top is a sum and the bottom a mean. Make them alike.")
def _(y, t):
    return 1 - np.sum((y - t) ** 2) / np.var(t)


@r_squared.mistake("clipped-at-zero", "R² is negative for a model worse than the mean. Let it be.")
def _(y, t):
    return max(0, 1 - np.sum((y - t) ** 2) / np.sum((t - t.mean()) ** 2))


@r_squared.mistake(
    "roots-compared", "You compare the roots of the two sums. R² compares the sums themselves."
)
def _(y, t):
    return 1 - np.sqrt(np.mean((y - t) ** 2)) / np.std(t)


@r_squared.mistake(
    "one-inside-fraction", "The 1 is being divided too. Divide first, and then subtract."
)
def _(y, t):
    return (1 - np.sum((y - t) ** 2)) / np.sum((t - t.mean()) ** 2)


@r_squared.mistake(
    "predictions-about-mean",
    "Your denominator measures y about the mean target. It should not depend on the model.",
)
def _(y, t):
    return 1 - np.sum((y - t) ** 2) / np.sum((y - t.mean()) ** 2)


@r_squared.mistake(
    "residuals-centred",
    "Your numerator is the residuals' spread about their own mean, which forgives predictions "
    "that are all shifted.",
)
def _(y, t):
    return 1 - np.var(y - t) / np.var(t)


model_use = Practice(
    "model_use",
    "a",
    options="abc",
    reasons={
        "a": "Chance averages out over a group. The tenth with the highest predictions "
        "scored 258 on average, against 152 for everybody.",
        "b": "A typical miss is nearly three times that. It is out by over 50 points for 39% "
        "of these patients.",
        "c": "No value of R² is a pass mark. Look back at the patients with the highest "
        "predictions: did they fare like the rest?",
    },
)


mae = Exercise(
    "mae",
    hints=[
        "Turn the N absolute errors into one number.",
        "You have written `absolute_error`. Drop the signs before you average, or misses will "
        "cancel.",
        "Fill in the gaps:\nreturn np.___(___(y, t))",
    ],
)
mae.group("everyday data", 0.5)(everyday_pairs)
mae.group("integers, other scales and one sample", 0.5)(unusual_pairs_and_one_sample)


@mae.mistake("sum-not-mean", "Yours grows with the number of samples. The M stands for mean.")
def _(y, t):
    return np.sum(np.abs(y - t))


@mae.mistake(
    "signs-cancel", "Misses on opposite sides cancel in yours. Drop each sign before you average."
)
def _(y, t):
    return np.abs(np.mean(y - t))


@mae.mistake("median", "That is the size of the middle miss. MAE is their mean.")
def _(y, t):
    return np.median(np.abs(y - t))


@mae.mistake("not-averaged", "These are the N losses. The metric is one number made from them.")
def _(y, t):
    return np.abs(y - t)


@mae.mistake("is-rmse", "That is the RMSE. Here nothing is squared.")
def _(y, t):
    return np.sqrt(np.mean((y - t) ** 2))


@mae.mistake("extra-half", "Only the squared error carries a half.")
def _(y, t):
    return np.mean(np.abs(y - t)) / 2


def errors_of_lines(x, t, ws, bs, power=1):
    """With a row for each slope, and a column for each bias."""
    return np.mean(np.abs(ws[:, None, None] * x + bs[:, None] - t) ** power, axis=2)


def place_of_least(errors):
    return np.unravel_index(errors.argmin(), errors.shape)


def line_at(place, ws, bs):
    return ws[place[0]], bs[place[1]]


def search(rng, n, slopes, biases, place, scale=1, kind=float):
    """Data with a wild target, whose best line is clearly best, and has this place in the lists.

    Where there is a choice of both parameters, the squared error prefers another line.
    """
    while True:
        x = rng.uniform(-4, 9, n).astype(kind)
        t = 2 * x + rng.normal(3, 3, n)
        t[x.argmax()] += 40
        t = (scale * t).astype(kind)
        ws = (scale * (rng.permutation(slopes) + rng.uniform(-1, 1.5))).astype(kind)
        bs = (scale * (2 * rng.permutation(biases) + rng.uniform(-2, 2))).astype(kind)
        errors = errors_of_lines(x, t, ws, bs)
        best = place_of_least(errors)
        by_squares = place_of_least(errors_of_lines(x, t, ws, bs, 2))
        is_clear = np.sum(errors < 1.001 * errors.min()) == 1 and ws[best[0]] != bs[best[1]]
        if is_clear and (by_squares != best or 1 in errors.shape):
            return x, t, np.roll(ws, place[0] - best[0]), np.roll(bs, place[1] - best[1])


fit_absolute = Exercise(
    "fit_absolute",
    hints=[
        "Go through the lines one by one. Remember the least MAE so far, and the line that "
        "gave it.",
        "One `for` loop inside another meets every pair. A line's predictions are `w * x + "
        "b`. Every number is below `np.inf`, so that is a good first value for the least MAE.",
        "Fill in the gaps:\n"
        "least = np.inf\n"
        "for w in ws:\n"
        "    for b in bs:\n"
        "        error = ___\n"
        "        if ___:\n"
        "            least = ___\n"
        "            best = ___\n"
        "return best",
    ],
)


@fit_absolute.group("everyday data", 1)
def _(rng):
    yield search(rng, 9, 6, 4, (3, 1))
    yield search(rng, 11, 5, 7, (1, 4))
    yield search(rng, 15, 6, 6, (4, 2))


@fit_absolute.group("integers, other scales, short lists, and a best line at either end", 1)
def _(rng):
    yield search(rng, 9, 5, 4, (2, 1), kind=int)
    x, t, ws, bs = search(rng, 9, 5, 4, (1, 2), scale=4, kind=int)
    yield x, t, ws + 1e-5, bs + 1e-5
    yield search(rng, 7, 5, 4, (0, 0), scale=1e4)
    yield search(rng, 7, 5, 4, (4, 3), scale=1e-3)
    yield search(rng, 5, 1, 4, (0, 2))
    yield search(rng, 5, 4, 1, (2, 0))


@fit_absolute.mistake(
    "squared-error", "That is the best line under the squared error. Score each line by its MAE."
)
def _(x, t, ws, bs):
    return line_at(place_of_least(errors_of_lines(x, t, ws, bs, 2)), ws, bs)


@fit_absolute.mistake(
    "worst-line", "That is the line with the largest MAE. Check which way your comparison points."
)
def _(x, t, ws, bs):
    return line_at(place_of_least(-errors_of_lines(x, t, ws, bs)), ws, bs)


@fit_absolute.mistake(
    "paired-not-crossed",
    "Each slope meets only the bias at the same position. To meet every bias, put one "
    "loop inside the other.",
)
def _(x, t, ws, bs):
    return min(zip(ws, bs, strict=False), key=lambda p: np.abs(p[0] * x + p[1] - t).sum())


@fit_absolute.mistake(
    "last-line",
    "You return the last line that you tried. Keep the best one in a variable of its own, "
    "and update the least MAE with it.",
)
def _(x, t, ws, bs):
    return ws[-1], bs[-1]


@fit_absolute.mistake(
    "first-line",
    "You return the first line that you tried. Check how far `return` is indented, and "
    "what the least MAE starts as.",
)
def _(x, t, ws, bs):
    return ws[0], bs[0]


@fit_absolute.mistake(
    "first-slope-only", "Only the first slope is tried. Check how far `return` is indented."
)
def _(x, t, ws, bs):
    return ws[0], bs[errors_of_lines(x, t, ws, bs)[0].argmin()]


@fit_absolute.mistake(
    "positions",
    "Those are the best line's positions in the two arrays. Return the slope and the bias "
    "themselves.",
)
def _(x, t, ws, bs):
    return place_of_least(errors_of_lines(x, t, ws, bs))


@fit_absolute.mistake(
    "returns-the-error", "That is the least MAE. Return the slope and the bias that give it."
)
def _(x, t, ws, bs):
    return errors_of_lines(x, t, ws, bs).min()


which_wins = Practice(
    "which_wins",
    "b",
    options="abc",
    reasons={
        "a": "The other line was chosen to make the MAE least. Can any line that it was "
        "compared with have a lower one?",
        "b": "Each was chosen for just that. So a metric cannot tell you which loss is "
        "better: decide first what a miss costs.",
        "c": "The RMSE is least where the squared error is least. Which line was chosen for that?",
    },
)


@OwnSample
def sample(rng):
    everyone = data.diabetes()
    rows = rng.permutation(len(everyone.t))[:40]
    return replace(everyone, X=everyone.X[rows], t=everyone.t[rows])


def predictions_and_residuals(patients):
    y = patients.columns("bmi", "bp", "ltg") @ [6.5, 0.9, 50] - 337
    return y, y - patients.t


def called_back(patients):
    y, residuals = predictions_and_residuals(patients)
    return residuals[y > 150]


high_risk_miss = Question(
    "high_risk_miss",
    2,
    lambda patients: called_back(patients).mean(),
    rtol=0,
    atol=0.11,
    hints=[
        "Find each patient's prediction and residual. Then look only at the patients who are "
        "called back. Should the signs stay?",
        "A comparison such as `a > 3` makes a mask of True and False, and `b[a > 3]` keeps "
        "the entries of `b` where it is True.",
        "Fill in the gaps:\n"
        "mine = predict(my_patients.columns(___), np.array(___), ___)\n"
        "misses = ___\n"
        "high_risk_miss = np.mean(misses[___])",
    ],
)


@high_risk_miss.mistake(
    "picked-by-outcome",
    "You picked the patients by their scores. The clinic knows only their predictions.",
)
def _(patients):
    return predictions_and_residuals(patients)[1][patients.t > 150].mean()


@high_risk_miss.mistake(
    "other-sign", "The size is right. A model that is too high has a positive residual, y − t."
)
def _(patients):
    return -called_back(patients).mean()


@high_risk_miss.mistake(
    "sizes-only",
    "That is their MAE. To see whether the model is too high or too low, keep the signs.",
)
def _(patients):
    return np.abs(called_back(patients)).mean()


@high_risk_miss.mistake(
    "whole-clinic",
    "That is the mean over your whole clinic, and not only those who are called back.",
)
def _(patients):
    return predictions_and_residuals(patients)[1].mean()


@high_risk_miss.mistake("all-patients", "That is for all 442 patients. Use `my_patients`.")
def _(patients):
    return called_back(data.diabetes()).mean()


def gain_over_old_line(patients, fitted_by=1, reported_by=1):
    """Each is the power of the residuals: 1 for the absolute error, and 2 for the squared."""
    x, t = patients.column("bmi"), patients.t
    ws, bs = np.arange(0, 20.5, 0.5), np.arange(-400, 101, 5)
    lines = (10, -112), line_at(place_of_least(errors_of_lines(x, t, ws, bs, fitted_by)), ws, bs)
    old, new = (np.linalg.norm(w * x + b - t, reported_by) for w, b in lines)
    return (old - new) / len(t) ** (1 / reported_by)


own_line_gain = Question(
    "own_line_gain",
    3,
    gain_over_old_line,
    rtol=0,
    atol=0.011,
    hints=[
        "Which loss should you fit with, to get the best MAE? Then score both lines on the "
        "same patients.",
        "`fit_absolute` finds the new line, and `mae` scores a line's predictions. Both need "
        "your own patients' BMIs and scores.",
        "Fill in the gaps:\n"
        'my_bmi, my_scores = my_patients.column("bmi"), my_patients.t\n'
        "my_w, my_b = fit_absolute(___, ___, slopes, biases)\n"
        "own_line_gain = mae(___, my_scores) - mae(___, my_scores)",
    ],
)


@own_line_gain.mistake(
    "other-sign",
    "The size is right. Take the new error from the old one, so that a gain is positive.",
)
def _(patients):
    return -gain_over_old_line(patients)


@own_line_gain.mistake(
    "reported-rmse", "That is the change in the RMSE. Your clinic reports the MAE."
)
def _(patients):
    return gain_over_old_line(patients, reported_by=2)


@own_line_gain.mistake(
    "fitted-by-squares", "Your new line has the least squared error. Another has a lower MAE."
)
def _(patients):
    return gain_over_old_line(patients, fitted_by=2)


@own_line_gain.mistake("all-patients", "That is for all 442 patients. Use `my_patients`.")
def _(patients):
    return gain_over_old_line(data.diabetes())
