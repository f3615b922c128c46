"""How 14_uncertainty is marked."""

import matplotlib.pyplot as plt
import numpy as np

import linlab
from linlab_grader import draws
from linlab_grader.checks import Exercise, Figure, OwnSample, Practice, Question
from linlab_kit import data

EVERYDAY = ((7, 3), (11, 2), (23, 7))
EDGES = ((6, 1), (3, 1), (5, 3))


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def lstsq(design, t):
    return np.linalg.lstsq(design, t, rcond=None)[0]


def squares(design, t):
    return np.sum((design @ lstsq(design, t) - t) ** 2)


def variance(X, t):
    return squares(with_ones(X), t) / (len(t) - X.shape[1] - 1)


def inverse(design):
    return np.linalg.inv(design.T @ design)


def table(rng, n, d, draw_X=draws.floats, draw_t=draws.floats):
    """Every method of fitting agrees on it, and its noise variance is clear of 0 and of 1."""
    while True:
        X, t = draw_X(rng, n, d), draw_t(rng, n)
        if np.linalg.cond(with_ones(X)) < 50 and variance(X, t) > 1.5:
            return X, t


def tables(rng, shapes):
    return (table(rng, n, d) for n, d in shapes)


def integer_tables(rng):
    yield table(rng, 7, 3, draws.integers, draws.integers)
    yield table(rng, 9, 2, draw_X=draws.integers)
    yield table(rng, 6, 2, draw_t=draws.integers)


def odd_tables(rng):
    yield from tables(rng, EDGES)
    yield from integer_tables(rng)


other_noise = Practice(
    "other_noise",
    "c",
    options="abc",
    reasons={
        "a": "The square came from the bell's own formula. Take the logarithm of the new density, "
        "and see what stands in its place.",
        "b": "The signs would cancel, and the line could lower that sum without end. The density "
        "depends on the size of the noise.",
        "c": "The logarithm of each factor is a constant less |y − t| / σ. So choosing a loss is "
        "choosing what you believe about the noise.",
    },
)

residual_size = Practice(
    "residual_size",
    "a",
    options="abc",
    reasons={
        "a": "The true line leaves the noise as its residuals, and the fit is the line that leaves "
        "least. So it leaves less: it has bent toward the noise.",
        "b": "That would hold for the true line. But the fit is chosen after seeing the noise, to "
        "make this very number small.",
        "c": "That is so for new patients. On its own patients, can any line, even the true one, "
        "have a lower cost than the least-squares line?",
    },
)

noise_variance = Exercise(
    linlab.noise_variance,
    hints=[
        "Fit the model, find its residuals, and share their squares among the degrees of freedom.",
        "`fit_linear(X, t)` gives w and b, and `X.shape` gives N and D.",
        "Fill in the gaps:\nN, D = X.shape\nw, b = fit_linear(X, t)\nresiduals = ___\n"
        "return np.sum(___) / (___)",
    ],
)
noise_variance.group("everyday data", 1)(lambda rng: tables(rng, EVERYDAY))
noise_variance.group("one column, few rows, and integers", 1)(odd_tables)

DIVIDED_BY_N = "The squared residuals are divided by N. The fit has used up D + 1 of those."
BIAS_NOT_COUNTED = "You divide by N − D. The bias was fitted too, and uses up one more."


@noise_variance.mistake("divided-by-n", DIVIDED_BY_N)
def _(X, t):
    return squares(with_ones(X), t) / len(t)


@noise_variance.mistake(
    "divided-by-n-minus-one", "N − 1 is right where only a mean is fitted. Count the weights too."
)
def _(X, t):
    return squares(with_ones(X), t) / (len(t) - 1)


@noise_variance.mistake(
    "divided-by-n-minus-two", "N − 2 is right for one feature. Each further weight takes one more."
)
def _(X, t):
    return squares(with_ones(X), t) / np.float64(len(t) - 2)


@noise_variance.mistake("bias-not-counted", BIAS_NOT_COUNTED)
def _(X, t):
    return squares(with_ones(X), t) / (len(t) - X.shape[1])


@noise_variance.mistake(
    "bias-counted-twice", "You divide by N − D − 2. D counts the columns of X, without the ones."
)
def _(X, t):
    return squares(with_ones(X), t) / np.float64(len(t) - X.shape[1] - 2)


@noise_variance.mistake(
    "brackets-missing", "Only N is below the line. Put brackets round N − D − 1."
)
def _(X, t):
    return squares(with_ones(X), t) / len(t) - X.shape[1] - 1


@noise_variance.mistake(
    "mean-then-divided", "You divide twice: once in the mean, and again after it. Use the sum."
)
def _(X, t):
    return variance(X, t) / len(t)


@noise_variance.mistake("deviation", "That is s. Return its square, the variance.")
def _(X, t):
    return np.sqrt(variance(X, t))


@noise_variance.mistake("bias-left-out", "Your predictions are X @ w alone. Add the bias.")
def _(X, t):
    return np.sum((X @ lstsq(with_ones(X), t)[1:] - t) ** 2) / (len(t) - X.shape[1] - 1)


@noise_variance.mistake("no-bias", "Your fit goes through the origin. `fit_linear` has a bias.")
def _(X, t):
    return squares(X, t) / (len(t) - X.shape[1] - 1)


four_times = Practice(
    "four_times",
    "b",
    options="abc",
    reasons={
        "a": "Each patient is as noisy as before. But the slope pools them all, and their noises "
        "partly cancel.",
        "b": "The variance falls to a quarter, so the standard deviation falls to a half. The next "
        "section shows why.",
        "c": "That is what happens to the variance. The standard deviation is its square root.",
    },
)

standard_errors = Exercise(
    linlab.standard_errors,
    hints=[
        "Each parameter's variance is s² times its entry on the diagonal of G. The bias is first.",
        "Use `add_bias_column`, `np.linalg.pinv` for P, `np.diag`, and your `noise_variance`.",
        "Fill in the gaps:\nP = np.linalg.pinv(___)\nG = ___\n"
        "errors = np.sqrt(___ * np.diag(G))\nreturn errors[___], errors[___]",
    ],
)
standard_errors.group("everyday data", 2)(lambda rng: tables(rng, EVERYDAY))
standard_errors.group("one column, few rows, and integers", 1)(odd_tables)


def errors_with(X, s2):
    return np.sqrt(s2 * np.diag(inverse(with_ones(X))))


def split(both):
    return both[1:], both[0]


@standard_errors.mistake("variances", "These are the variances. A standard error is the root.")
def _(X, t):
    return split(errors_with(X, variance(X, t)) ** 2)


@standard_errors.mistake("noise-left-out", "G alone knows nothing of the noise. Multiply by s².")
def _(X, t):
    return split(errors_with(X, 1))


@standard_errors.mistake(
    "variance-outside-the-root",
    "`noise_variance` gives s², so it belongs under the root, together with G.",
)
def _(X, t):
    return split(errors_with(X, variance(X, t) ** 2))


@standard_errors.mistake(
    "deviation-inside-the-root", "The root is taken of s twice. Under the root belongs s²."
)
def _(X, t):
    return split(errors_with(X, np.sqrt(variance(X, t))))


@standard_errors.mistake("divided-by-n", DIVIDED_BY_N)
def _(X, t):
    return split(errors_with(X, squares(with_ones(X), t) / len(t)))


@standard_errors.mistake("bias-not-counted", BIAS_NOT_COUNTED)
def _(X, t):
    return split(errors_with(X, squares(with_ones(X), t) / (len(t) - X.shape[1])))


@standard_errors.mistake(
    "divided-by-root-n", "You divide by √N as well. G already shrinks as rows are added."
)
def _(X, t):
    return split(errors_with(X, variance(X, t) / len(t)))


@standard_errors.mistake(
    "diagonal-inverted",
    "You take 1 over the diagonal. The diagonal of an inverse is something else: invert first.",
)
def _(X, t):
    return split(np.sqrt(variance(X, t) / np.sum(with_ones(X) ** 2, axis=0)))


@standard_errors.mistake("not-inverted", "You use the diagonal of X̃ᵀX̃. G is its inverse.")
def _(X, t):
    return split(np.sqrt(variance(X, t) * np.sum(with_ones(X) ** 2, axis=0)))


@standard_errors.mistake(
    "ones-never-added", "Your G is made from X itself. It needs the column of ones."
)
def _(X, t):
    return split(np.sqrt(variance(X, t) * np.diag(inverse(X))))


@standard_errors.mistake(
    "bias-from-wrong-end", "You take the last entry for the bias, but the ones are in front."
)
def _(X, t):
    both = errors_with(X, variance(X, t))
    return both[:-1], both[-1]


@standard_errors.mistake("bias-first", "The numbers are right, but those of w come first.")
def _(X, t):
    return split(errors_with(X, variance(X, t)))[::-1]


@standard_errors.mistake(
    "not-split", "That is one vector of D + 1 numbers. Return those of w and that of b separately."
)
def _(X, t):
    return errors_with(X, variance(X, t))


interval_means = Practice(
    "interval_means",
    "c",
    options="abc",
    reasons={
        "a": "The interval is about one number, the slope in the population. It says nothing of "
        "how patients differ, and it shrinks as more of them are added.",
        "b": "A repeat has an error of its own, and this interval is centred on our estimate and "
        "not on the truth. On average it holds only about 84% of the repeats' slopes.",
        "c": "The 95% describes the method. This one interval either holds the true slope or does "
        "not, and we cannot tell which.",
    },
)

five_patients = Practice(
    "five_patients",
    "b",
    options="abc",
    reasons={
        "a": "The intervals are wider, but only to match an estimate that is further off. What "
        "else is less sure with five patients?",
        "b": "With three degrees of freedom s is itself a rough guess. It often comes out too "
        "small, and then the interval is too short.",
        "c": "That would hold if we knew σ. But we use s, which here rests on three degrees of "
        "freedom.",
    },
)

coverage = Exercise(
    "coverage",
    hints=[
        "Each study stands alone, and knows nothing of the others. And an interval has two ends.",
        "Ask of each line of the draft: which study's targets does it use? What happens when the "
        "slope comes out far too low?",
        "Fill in the gaps:\nfor t in studies:\n    w, _ = fit_linear(X, t)\n    errors, _ = ___\n"
        "    if ___ <= multiplier * errors[0]:\n        hits += 1",
    ],
)


def misses_and_errors(x, studies, true_w):
    """For each study: its slope less the truth, and its standard error."""
    design = with_ones(x)
    fits = lstsq(design, studies.T)
    s2 = np.sum((design @ fits - studies.T) ** 2, axis=0) / (len(x) - 2)
    return fits[1] - true_w, np.sqrt(s2 * inverse(design)[1, 1])


def faulty_shares(x, studies, true_w, multiplier):
    misses, errors = misses_and_errors(x, studies, true_w)
    held = abs(misses) <= multiplier * errors
    return {
        "draft-unchanged": np.mean(misses <= multiplier * errors[0]),
        "one-end-only": np.mean(misses <= multiplier * errors),
        "first-study-only": np.mean(abs(misses) <= multiplier * errors[0]),
        "counts-the-misses": np.mean(~held),
        "multiplier-ignored": np.mean(abs(misses) <= 2 * errors),
        "count-not-share": np.sum(held),
    }


FAULTS = {
    "draft-unchanged": "This acts just as the draft does. Both of its bugs are still there.",
    "one-end-only": "One bug is left. What does your test say of a slope that is far too low?",
    "first-study-only": "One bug is left. From which study does each interval get its width?",
    "counts-the-misses": "That is the share of intervals that miss. Count those that hold it.",
    "multiplier-ignored": "You always go two standard errors each way. Use `multiplier`.",
    "count-not-share": "That is how many intervals hold the truth. Return their share.",
}


def telling_studies(rng, n, count, multiplier, whole=False):
    """Studies on which each fault gives a share of its own, and no interval ends near the truth."""
    while True:
        x = rng.permutation(2 * n)[:n] - 2 if whole else draws.floats(rng, n)
        true_w = int(rng.integers(2, 5)) if whole else draws.nonzero(rng)
        noise = rng.normal(size=(count, n)) * rng.uniform(3, 15, (count, 1))
        studies = true_w * x + 20 + (noise.astype(int) if whole else noise)
        misses, errors = misses_and_errors(x, studies, true_w)
        right = np.mean(abs(misses) <= multiplier * errors)
        shares = [right, *faulty_shares(x, studies, true_w, multiplier).values()]
        is_clear = np.min(abs(abs(misses) - multiplier * errors)) > 1e-4
        if is_clear and len(set(shares)) == len(shares):
            return x, studies, true_w, multiplier


@coverage.group("everyday studies", 1)
def _(rng):
    for n, count, multiplier in ((5, 41, 1.2), (9, 29, 0.8), (4, 53, 3.2)):
        yield telling_studies(rng, n, count, multiplier)


@coverage.group("integers, and a single study", 1)
def _(rng):
    yield telling_studies(rng, 6, 31, 1, whole=True)
    x, studies, true_w, multiplier = telling_studies(rng, 7, 23, 0.9)
    misses, errors = misses_and_errors(x, studies, true_w)
    for study in (np.argmin(abs(misses) / errors), np.argmin(misses / errors)):
        yield x, studies[[study]], true_w, multiplier


for fault, advice in FAULTS.items():
    coverage.mistake(fault, advice)(lambda *args, fault=fault: faulty_shares(*args)[fault])


plot_forest = Figure(
    "plot_forest",
    hints=[
        "The weights go across and their numbers go up, so each bar lies on its side.",
        "`plt.errorbar` draws dots with bars, and its `xerr` is how far a bar reaches each way. "
        "See also `plt.axvline`, `plt.yticks` and `plt.xlabel`.",
        "Fill in the gaps:\nheights = np.arange(len(w))\n"
        'plt.errorbar(___, ___, xerr=___, fmt="o")\nplt.axvline(___)\n'
        "plt.yticks(heights, names)\nplt.xlabel(___)",
    ],
)
NAMES = ["age", "height", "pulse", "dose", "sugar", "salt", "sleep"]


@plot_forest.group("several weights", 1)
def _(rng):
    for d, multiplier in ((4, 2.6), (7, 2)):
        yield draws.floats(rng, d), rng.uniform(0.3, 0.9, d), NAMES[:d], multiplier


@plot_forest.group("two weights, and integers", 1)
def _(rng):
    yield rng.uniform(2, 3, 2) * [1, 2], rng.uniform(0.2, 0.6, 2), NAMES[:2], 3.2
    yield rng.permutation([-7, 3, 5]) + rng.integers(3), rng.integers(2, 5, 3), NAMES[:3], 1.5


def forest(w, heights, **bars):
    plt.errorbar(w, heights, fmt="o", **bars)
    plt.axvline(0)
    plt.xlabel("weight")


@plot_forest.mistake("one-error-each-way", "Your bars reach one standard error. Use `multiplier`.")
def _(w, errors, names, multiplier):
    forest(w, range(len(w)), xerr=errors)


@plot_forest.mistake(
    "whole-width", "Your bars are twice too long. `xerr` is the reach on each side of the dot."
)
def _(w, errors, names, multiplier):
    forest(w, range(len(w)), xerr=2 * multiplier * errors)


@plot_forest.mistake(
    "upright-bars", "Your bars stand upright. The third argument of `errorbar` is `yerr`."
)
def _(w, errors, names, multiplier):
    forest(w, range(len(w)), yerr=multiplier * errors)


@plot_forest.mistake("heights-from-one", "Your heights start at 1. Put the first weight at 0.")
def _(w, errors, names, multiplier):
    forest(w, range(1, len(w) + 1), xerr=multiplier * errors)


@plot_forest.mistake(
    "heights-reversed",
    "Put the first weight at height 0. To have it on top, call `plt.gca().invert_yaxis()`.",
)
def _(w, errors, names, multiplier):
    forest(w, range(len(w))[::-1], xerr=multiplier * errors)


@plot_forest.mistake("no-line-at-zero", "The upright line at zero is missing: see `plt.axvline`.")
def _(w, errors, names, multiplier):
    plt.errorbar(w, range(len(w)), xerr=multiplier * errors, fmt="o")
    plt.xlabel("weight")


without_replacement = Practice(
    "without_replacement",
    "a",
    options="abc",
    reasons={
        "a": "Every resample would be the same patients in another order, and the fit takes no "
        "notice of order. The repeats and the omissions are what make resamples differ.",
        "b": "If you draw all 442 of 442 patients and put none back, who is in the resample?",
        "c": "That comes of shuffling the targets apart from their inputs. Here each patient keeps "
        "their own score.",
    },
)

bootstrap_weights = Exercise(
    linlab.bootstrap_weights,
    hints=[
        "Each row of `samples` is one imitation study. Fit it, and keep its weights.",
        "`X[rows]` picks out those rows, repeats included. `fit_linear` returns the bias as well.",
        "Fill in the gaps:\nweights = []\nfor rows in samples:\n    w, _ = fit_linear(___, ___)\n"
        "    ___\nreturn np.array(weights)",
    ],
)


def with_resamples(rng, X, t, count):
    """Each resample repeats some rows, and has one best fit, which no line goes through exactly."""
    samples = []
    while len(samples) < count:
        rows = rng.integers(0, len(t), len(t))
        is_mixed = X.shape[1] + 1 < len(set(rows)) < len(t)
        if is_mixed and np.linalg.cond(with_ones(X[rows])) < 100:
            samples.append(rows)
    return X, t, np.array(samples)


@bootstrap_weights.group("everyday data", 1)
def _(rng):
    for n, d, count in ((9, 3, 5), (11, 2, 17), (23, 4, 3)):
        yield with_resamples(rng, *table(rng, n, d), count)


@bootstrap_weights.group("one column, one resample, and integers", 1, atol=1e-8)
def _(rng):
    yield with_resamples(rng, *table(rng, 6, 1), 6)
    yield with_resamples(rng, *table(rng, 8, 2), 1)
    yield from (with_resamples(rng, X, t, 4) for X, t in integer_tables(rng))


def refits(X, t, samples):
    return np.array([lstsq(with_ones(X[rows]), t[rows]) for rows in samples])


@bootstrap_weights.mistake(
    "targets-not-resampled", "You resample X but not t. Each row must keep its own target."
)
def _(X, t, samples):
    return np.array([lstsq(with_ones(X[rows]), t)[1:] for rows in samples])


@bootstrap_weights.mistake(
    "inputs-not-resampled", "You resample t but not X. Each target must keep its own row."
)
def _(X, t, samples):
    return np.array([lstsq(with_ones(X), t[rows])[1:] for rows in samples])


@bootstrap_weights.mistake("not-resampled", "Every one of your fits is to the whole table.")
def _(X, t, samples):
    return np.array([lstsq(with_ones(X), t)[1:] for _ in samples])


@bootstrap_weights.mistake("repeats-dropped", "A row that is drawn twice must count twice.")
def _(X, t, samples):
    return refits(X, t, map(np.unique, samples))[:, 1:]


@bootstrap_weights.mistake("bias-kept", "Your rows have D + 1 entries. Leave the bias out.")
def _(X, t, samples):
    return refits(X, t, samples)


@bootstrap_weights.mistake("no-bias", "Your fits go through the origin. Fit a bias, then drop it.")
def _(X, t, samples):
    return np.array([lstsq(X[rows], t[rows]) for rows in samples])


@bootstrap_weights.mistake(
    "summarised", "That is the spread of the weights. Return them all, a row for each resample."
)
def _(X, t, samples):
    return refits(X, t, samples)[:, 1:].std(axis=0)


million_patients = Practice(
    "million_patients",
    "c",
    options="abc",
    reasons={
        "a": "Even if we knew the true line exactly, would one patient lie on it?",
        "b": "The noise stays, but the mean score is a point on the line, and more patients pin "
        "the line down.",
        "c": "The line becomes all but certain, but a new patient brings noise of their own, which "
        "no number of other patients can tell us.",
    },
)

prediction_errors = Exercise(
    linlab.prediction_errors,
    hints=[
        "G and s² come from the fitted rows. Then each new row, with its 1, gets an h of its own.",
        "For one row, h is `row @ G @ row`. Loop over the rows of `add_bias_column(X_new)`.",
        "Fill in the gaps:\nP = np.linalg.pinv(add_bias_column(X))\nG = P @ P.T\n"
        "h = np.array([___ for row in ___])\nvariance = ___\nreturn np.sqrt(___), np.sqrt(___)",
    ],
)


@prediction_errors.group("everyday data", 2)
def _(rng):
    for (X, t), m in zip(tables(rng, EVERYDAY), (5, 4, 3), strict=True):
        yield X, t, 2 * draws.floats(rng, m, X.shape[1])


@prediction_errors.group("one column, one new row, and integers", 1)
def _(rng):
    for (X, t), m in zip(tables(rng, EDGES), (6, 2, 1), strict=True):
        yield X, t, draws.floats(rng, m, X.shape[1])
    for X, t in integer_tables(rng):
        yield X, t, draws.integers(rng, 3, X.shape[1])
        yield X, t, draws.floats(rng, 2, X.shape[1])


def h_of(design, new):
    return np.diag(new @ inverse(design) @ new.T)


def h_and_variance(X, t, X_new):
    return h_of(with_ones(X), with_ones(X_new)), variance(X, t)


def both_errors(h, s2):
    return np.sqrt(s2 * h), np.sqrt(s2 * (1 + h))


@prediction_errors.mistake(
    "errors-added", "You add s to the mean's standard error. It is variances that add."
)
def _(X, t, X_new):
    h, s2 = h_and_variance(X, t, X_new)
    return np.sqrt(s2 * h), np.sqrt(s2 * h) + np.sqrt(s2)


@prediction_errors.mistake(
    "noise-alone", "Your second result is s alone. The line's own error belongs in it too."
)
def _(X, t, X_new):
    h, s2 = h_and_variance(X, t, X_new)
    return np.sqrt(s2 * h), np.full(len(h), np.sqrt(s2))


@prediction_errors.mistake("variances", "These are the variances. A standard error is the root.")
def _(X, t, X_new):
    return tuple(each**2 for each in both_errors(*h_and_variance(X, t, X_new)))


@prediction_errors.mistake(
    "variance-outside-the-root", "`noise_variance` gives s², so it belongs under the root."
)
def _(X, t, X_new):
    h, s2 = h_and_variance(X, t, X_new)
    return both_errors(h, s2**2)


@prediction_errors.mistake(
    "ones-never-added", "Your h has no 1 in its rows. Both X and X_new need the column of ones."
)
def _(X, t, X_new):
    return both_errors(h_of(X, X_new), variance(X, t))


@prediction_errors.mistake(
    "fitted-rows", "You find h for the rows of X. It is wanted for those of X_new."
)
def _(X, t, X_new):
    return both_errors(*h_and_variance(X, t, X))


@prediction_errors.mistake(
    "whole-matrix",
    "You pair every new row with every other. Only the diagonal pairs each with itself.",
)
def _(X, t, X_new):
    new = with_ones(X_new)
    return both_errors(new @ inverse(with_ones(X)) @ new.T, variance(X, t))


@prediction_errors.mistake(
    "margins", "These are two standard errors. Return one, and leave the multiplier to the caller."
)
def _(X, t, X_new):
    h, s2 = h_and_variance(X, t, X_new)
    return both_errors(h, 4 * s2)


@prediction_errors.mistake("divided-by-n", DIVIDED_BY_N)
def _(X, t, X_new):
    return both_errors(h_and_variance(X, t, X_new)[0], squares(with_ones(X), t) / len(t))


worst_fifth = Practice(
    "worst_fifth",
    "b",
    options="abc",
    reasons={
        "a": "That holds for a group that is picked by its predictions. This one was picked by its "
        "outcomes, which include the noise.",
        "b": "To end in the worst fifth it helps to have had bad luck, and no model can predict "
        "luck. Even the true line is too low for this group.",
        "c": "Think of two patients with the same prediction, one lucky and one unlucky. Which is "
        "more likely to be in this group?",
    },
)


@OwnSample
def sample(rng):
    everyone = data.diabetes()
    rows = rng.permutation(len(everyone.t))[:60]
    X, t = everyone.X[rows], everyone.t[rows]
    return data.DataSet(X, t, everyone.names, everyone.labels, everyone.target_label)


def pressure(clinic, features=("bmi", "bp")):
    """The weight of blood pressure, and its standard error."""
    X = clinic.columns(*features)
    return linlab.fit_linear(X, clinic.t)[0][-1], linlab.standard_errors(X, clinic.t)[0][-1]


def lower_end(clinic, multiplier=2, features=("bmi", "bp")):
    w, error = pressure(clinic, features)
    return 10 * (w - multiplier * error)


BOTH_FEATURES = "That comes from blood pressure alone. The model has BMI in it too."
own_lower_end = Question(
    "own_lower_end",
    2,
    lower_end,
    rtol=0,
    atol=0.15,
    hints=[
        "A weight is the difference that one unit makes. Its interval scales just as it does.",
        "Fit `own_X` and `own_t`, and take the second weight and its standard error.",
        "Fill in the gaps:\nw, b = fit_linear(own_X, own_t)\nerrors, _ = ___\n"
        "print(___ * (w[1] - ___))",
    ],
)
own_lower_end.mistake("for-one-unit", "That is for 1 mmHg, and the question asks about 10.")(
    lambda clinic: lower_end(clinic) / 10
)
own_lower_end.mistake("one-error", "You go one standard error down. The multiplier is 2.")(
    lambda clinic: lower_end(clinic, 1)
)
own_lower_end.mistake("upper-end", "That is the upper end of the interval.")(
    lambda clinic: lower_end(clinic, -2)
)
own_lower_end.mistake("pressure-alone", BOTH_FEATURES)(
    lambda clinic: lower_end(clinic, features=["bp"])
)


def upper_end(clinic, multiplier=2, which=1):
    X, new = clinic.columns("bmi", "bp"), np.array([[35.0, 110.0]])
    w, b = linlab.fit_linear(X, clinic.t)
    return new[0] @ w + b + multiplier * linlab.prediction_errors(X, clinic.t, new)[which][0]


own_worst_case = Question(
    "own_worst_case",
    2,
    upper_end,
    rtol=0,
    atol=1.1,
    hints=[
        "A 95% interval leaves 1 in 40 above it. Is this about a mean, or about one person?",
        "`prediction_errors` needs the new patient as a table with one row, of shape (1, 2).",
        "Fill in the gaps:\nnew = np.array([[___, ___]])\nw, b = fit_linear(own_X, own_t)\n"
        "of_mean, of_target = ___\nprint(new @ w + b + ___)",
    ],
)
own_worst_case.mistake(
    "interval-for-the-mean", "That bounds the mean of all such patients. This is one patient."
)(lambda clinic: upper_end(clinic, which=0))
own_worst_case.mistake("one-error", "You go one standard error up. The multiplier is 2.")(
    lambda clinic: upper_end(clinic, 1)
)
own_worst_case.mistake("large-study", "1.96 is for very large studies. Yours needs 2.")(
    lambda clinic: upper_end(clinic, 1.96)
)


def times_too_wide(clinic):
    return 2 * 10 * pressure(clinic)[1] / 4


own_study_size = Question(
    "own_study_size",
    2,
    lambda clinic: len(clinic.t) * times_too_wide(clinic) ** 2,
    rtol=0.015,
    hints=[
        "Find how many times too wide your interval is. What did four times the patients do?",
        "Your interval for 10 mmHg reaches 2 × 10 standard errors each way, and comes from 60 "
        "patients.",
        "Fill in the gaps:\nerrors, _ = standard_errors(own_X, own_t)\nratio = ___ / 4\n"
        "print(60 * ___)",
    ],
)
own_study_size.mistake(
    "not-squared", "To halve a standard error takes four times the patients, and not twice."
)(lambda clinic: len(clinic.t) * times_too_wide(clinic))
own_study_size.mistake(
    "one-error", "That brings the standard error down to 4. The interval reaches two of them."
)(lambda clinic: len(clinic.t) * (times_too_wide(clinic) / 2) ** 2)
own_study_size.mistake(
    "whole-width", "That makes the whole interval 4 wide. It may reach 4 each way."
)(lambda clinic: len(clinic.t) * (times_too_wide(clinic) * 2) ** 2)
