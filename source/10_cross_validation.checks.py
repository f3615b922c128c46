"""How 10_cross_validation is marked."""

import numpy as np

import linlab
from linlab_grader import draws
from linlab_grader.checks import Exercise, OwnSample, Practice, Question, Rng
from linlab_kit import data

# Every case has over a billion partitions, so two seeds never agree. That rules out k = n.
kfold_indices = Exercise(
    linlab.kfold_indices,
    hints=[
        "Shuffle all the row numbers once, and then cut that one list into k pieces.",
        "`rng.permutation(n)` gives 0 to n - 1 in a random order. `np.split` needs equal "
        "pieces, but `np.array_split` does not.",
        "Fill in the gaps:\nshuffled = ___\nreturn np.array_split(___, ___)",
    ],
)


def seeded(rng, *sizes):
    return ((n, k, Rng(int(rng.integers(2**31)))) for n, k in sizes)


@kfold_indices.group("rows that divide evenly", 0.5, rule="shuffled_folds")
def _(rng):
    return seeded(rng, (28, 4), (30, 10))


@kfold_indices.group("rows left over", 1, rule="shuffled_folds")
def _(rng):
    return seeded(rng, (28, 5), (31, 3), (37, 7), (103, 10))


@kfold_indices.group("two folds, and very many", 0.5, rule="shuffled_folds")
def _(rng):
    return seeded(rng, (41, 2), (40, 27), (49, 11), (61, 7))


@kfold_indices.mistake(
    "not-shuffled", "Which fold a row lands in must be random. Shuffle the rows before you split."
)
def _(n, k, rng):
    return np.array_split(np.arange(n), k)


@kfold_indices.mistake("rows-left-out", "Every row needs a fold, even when k does not divide n.")
def _(n, k, rng):
    return list(rng.permutation(n)[: n - n % k].reshape(k, -1))


@kfold_indices.mistake(
    "uneven-sizes", "Give every fold the same share, and then the rows left over one to a fold."
)
def _(n, k, rng):
    return np.split(rng.permutation(n), n // k * np.arange(1, k))


@kfold_indices.mistake(
    "rows-repeated", "The folds must not overlap. Shuffle once, and share out that one shuffle."
)
def _(n, k, rng):
    return np.array_split(rng.choice(n, n), k)


@kfold_indices.mistake("wrong-number-of-folds", "There must be exactly k folds, whatever n is.")
def _(n, k, rng):
    return np.split(rng.permutation(n), range(n // k, n, n // k))


@kfold_indices.mistake("training-rows", "Those are the rows to train on. Return the held-out ones.")
def _(n, k, rng):
    return [np.delete(np.arange(n), fold) for fold in np.array_split(rng.permutation(n), k)]


@kfold_indices.mistake("pairs", "Return only each fold's held-out rows, not its training rows too.")
def _(n, k, rng):
    return [(np.delete(np.arange(n), f), f) for f in np.array_split(rng.permutation(n), k)]


@kfold_indices.mistake(
    "one-flat-array", "That is one list of numbers. Each fold needs its own array."
)
def _(n, k, rng):
    return rng.permutation(n) % k


@kfold_indices.mistake("masks", "Those are True and False. A fold lists its rows by their numbers.")
def _(n, k, rng):
    labels = rng.permutation(n) % k
    return [labels == fold for fold in range(k)]


@kfold_indices.mistake(
    "float-indices", "NumPy cannot pick rows with floats. Keep them as integers."
)
def _(n, k, rng):
    return np.array_split(rng.permutation(np.linspace(0, n - 1, n)), k)


@kfold_indices.mistake("counts-from-one", "Your rows run from 1 to n. The first row is row 0.")
def _(n, k, rng):
    return np.array_split(rng.permutation(n) + 1, k)


def prices(rng, count):
    """Values of λ that are far apart, and in neither rising nor falling order."""
    return (np.array([0.3, 4, 0.02, 1.5]) * rng.uniform(0.7, 1.3, 4))[:count]


def samples(rng, n, d):
    return draws.floats(rng, n, d), draws.floats(rng, n) + 3


def shuffled(rng, *sizes):
    """Folds of these sizes. The last row is in the first, so they are never in order."""
    rows = np.append(sum(sizes) - 1, rng.permutation(sum(sizes) - 1))
    return np.split(rows, np.cumsum(sizes)[:-1])


def ridge(X, t, lam):
    centred = X - X.mean(axis=0)
    w = np.linalg.solve(centred.T @ centred + lam * len(t) * np.eye(X.shape[1]), centred.T @ t)
    return w, t.mean() - X.mean(axis=0) @ w


def residuals(X, t, w, b):
    return X @ w + b - t


def plain_cost(X, t, w, b, lam):
    return np.mean(residuals(X, t, w, b) ** 2) / 2


def penalised_cost(X, t, w, b, lam):
    return plain_cost(X, t, w, b, lam) + lam * (w @ w) / 2


def splits(n, folds):
    """The rows to fit, and the rows to score."""
    return [(np.delete(np.arange(n), fold), fold) for fold in folds]


def table(X, t, lams, pairs, fit=ridge, score=plain_cost):
    return np.array(
        [[score(X[v], t[v], *fit(X[f], t[f], lam), lam) for lam in lams] for f, v in pairs]
    )


def add_shared_mistakes(exercise, pairs):
    """`pairs(n, *folds)` gives the exercise's right splits of n rows."""

    @exercise.mistake(
        "trained-on-all", "The held-out rows are in the fit too. It must not see them."
    )
    def _(X, t, lams, *folds):
        return table(X, t, lams, [(slice(None), held) for _, held in pairs(len(t), *folds)])

    @exercise.mistake("training-cost", "You score the rows that you fitted. Score the others.")
    def _(X, t, lams, *folds):
        return table(X, t, lams, [(rest, rest) for rest, _ in pairs(len(t), *folds)])

    @exercise.mistake(
        "scored-on-all", "You score every row. Only those held out are new to the fit."
    )
    def _(X, t, lams, *folds):
        return table(X, t, lams, [(rest, slice(None)) for rest, _ in pairs(len(t), *folds)])

    @exercise.mistake(
        "includes-penalty", "The penalty is in your costs. A validation cost is plain J."
    )
    def _(X, t, lams, *folds):
        return table(X, t, lams, pairs(len(t), *folds), score=penalised_cost)

    @exercise.mistake("averaged", "That is the mean over the folds. Return a row for each of them.")
    def _(X, t, lams, *folds):
        return table(X, t, lams, pairs(len(t), *folds)).mean(axis=0)

    @exercise.mistake(
        "n-of-all-rows",
        "Your penalty is λ times all N rows. N should count only the rows being fitted.",
    )
    def _(X, t, lams, *folds):
        def fit(X_fit, t_fit, lam):
            return ridge(X_fit, t_fit, lam * len(t) / len(t_fit))

        return table(X, t, lams, pairs(len(t), *folds), fit)

    @exercise.mistake("missing-n", "Your fits add λ to the diagonal. `fit_ridge` adds λN.")
    def _(X, t, lams, *folds):
        return table(X, t, lams, pairs(len(t), *folds), lambda X, t, lam: ridge(X, t, lam / len(t)))


ridge_cv_costs = Exercise(
    linlab.ridge_cv_costs,
    hints=[
        "Each entry needs one fit, to the rows outside a fold, and one cost, on the rows "
        "inside it.",
        "`X[fold]` picks the rows of a fold, and `np.delete(X, fold, axis=0)` gives the "
        "others. Treat `t` alike.",
        "Fill in the gaps:\n"
        "costs = np.zeros((___, ___))\n"
        "for k, fold in enumerate(folds):\n"
        "    for j, lam in enumerate(lams):\n"
        "        w, b = fit_ridge(___, ___, lam)\n"
        "        costs[k, j] = ___\n"
        "return costs",
    ],
)


@ridge_cv_costs.group("everyday data", 1.5)
def _(rng):
    yield *samples(rng, 14, 3), prices(rng, 4), shuffled(rng, 5, 4, 5)
    yield *samples(rng, 17, 2), prices(rng, 3), shuffled(rng, 3, 4, 3, 4, 3)


@ridge_cv_costs.group("one λ, one column, equal folds, folds of one row, and wide data", 1)
def _(rng):
    yield *samples(rng, 9, 2), prices(rng, 1), shuffled(rng, 5, 4)
    yield *samples(rng, 9, 1), prices(rng, 3), shuffled(rng, 3, 3, 3)
    yield *samples(rng, 6, 7), prices(rng, 2), shuffled(rng, 2, 1, 2, 1)


@ridge_cv_costs.group("integers, and no penalty", 0.5)
def _(rng):
    for lams in (prices(rng, 2), np.array([2, 0, 5, 2])):
        yield draws.integers(rng, 19, 2), draws.integers(rng, 19), lams, shuffled(rng, 6, 7, 6)


add_shared_mistakes(ridge_cv_costs, splits)


@ridge_cv_costs.mistake("trained-on-fold", "You fit the fold and score the rest. Swap their roles.")
def _(X, t, lams, folds):
    return table(X, t, lams, [(held, rest) for rest, held in splits(len(t), folds)])


@ridge_cv_costs.mistake(
    "inverted-indices", "`~` flips True and False. On row numbers it counts from the other end."
)
def _(X, t, lams, folds):
    return table(X, t, lams, [(~fold, fold) for fold in folds])


@ridge_cv_costs.mistake(
    "fitted-and-scored-on-fold", "You fit the fold that you score. Fit the rows outside it."
)
def _(X, t, lams, folds):
    return table(X, t, lams, [(fold, fold) for fold in folds])


@ridge_cv_costs.mistake("sum-not-mean", "Your costs grow with the size of the fold. J is a mean.")
def _(X, t, lams, folds):
    return table(X, t, lams, splits(len(t), folds)) * [[len(fold)] for fold in folds]


@ridge_cv_costs.mistake(
    "fold-number-for-rows",
    "You leave out one row, the one with the fold's own number. Leave out the rows that it lists.",
)
def _(X, t, lams, folds):
    rows = np.arange(len(t))
    return table(X, t, lams, [(np.delete(rows, k), fold) for k, fold in enumerate(folds)])


ridge_loo_costs = Exercise(
    linlab.ridge_loo_costs,
    hints=[
        "This is K-fold cross-validation with particular folds. What are they, for three rows?",
        "A fold is an array of row numbers, even when it holds only one: `np.array([2])`.",
        "Fill in the gaps:\nfolds = [___ for row in range(___)]\nreturn ridge_cv_costs(___)",
    ],
)


@ridge_loo_costs.group("everyday data", 1, atol=1e-8)
def _(rng):
    yield *samples(rng, 7, 2), prices(rng, 3)
    yield *samples(rng, 11, 3), prices(rng, 2)


@ridge_loo_costs.group("one λ, one column, few rows, and wide data", 0.5, atol=1e-8)
def _(rng):
    yield *samples(rng, 5, 1), prices(rng, 1)
    yield *samples(rng, 3, 2), prices(rng, 3)
    yield *samples(rng, 4, 6), prices(rng, 2)


@ridge_loo_costs.group("integers, a repeated row, and no penalty", 0.5, atol=1e-8)
def _(rng):
    rows = [*range(11), 3]
    yield draws.integers(rng, 11, 2)[rows], draws.integers(rng, 11)[rows], np.array([2, 0])
    yield draws.integers(rng, 6, 2), rng.permutation(6), prices(rng, 1)


def one_at_a_time(n):
    return splits(n, np.arange(n)[:, None])


add_shared_mistakes(ridge_loo_costs, one_at_a_time)


@ridge_loo_costs.mistake("residuals", "Those are the residuals. A cost is half the square of one.")
def _(X, t, lams):
    return table(X, t, lams, one_at_a_time(len(t)), score=lambda *a: residuals(*a[:4])[0])


@ridge_loo_costs.mistake(
    "divided-by-features",
    "Your costs are D times too small. One row of X is (D,), and its length is D.",
)
def _(X, t, lams):
    return table(X, t, lams, one_at_a_time(len(t))) / X.shape[1]


@ridge_loo_costs.mistake("last-row-missed", "The last row never takes its turn at being held out.")
def _(X, t, lams):
    return table(X, t, lams, one_at_a_time(len(t))[:-1])


# Each column is best by a different measure, so that every other measure picks a wrong one.
RIVALS = np.transpose(
    [
        [2.4, 2.5, 2.3, 2.6, 11],  # mean
        [5, 5.2, 5.8, 4, 5.1],  # maximum
        [1.6, 1.5, 12, 1.8, 9],  # median, and the most folds won
        [7, 6, 0.2, 10, 7.5],  # minimum
        [1, 7, 7.5, 8, 9.5],  # first fold
        [9, 7, 8, 6, 0.8],  # last fold
        [10, 10.2, 10.1, 10.3, 10.1],  # spread
        [20, 15, 14, 16, 13],  # the worst by any measure
    ]
)


def rivals(rng):
    """Every column stands in every place."""
    costs = RIVALS[:, rng.permutation(8)]
    for places in range(8):
        yield (np.roll(costs, places, axis=1) * rng.uniform(1, 9) + rng.uniform(0, 0.05, (5, 8)),)


def ties_and_other_tables(rng):
    """Among the ties are some that the other rule would break in favour of a later column."""
    unit = int(rng.integers(1, 9))
    for costs in (
        [[100, 10, 1, 20, 100], [2, 11, 19, 0, 1000]],
        [[9, 8, 5, 7, 1], [9, 0, 3, 9, 7]],  # the means tie
        [[9, 6, 1, 8, 6], [7, 5, 6, 2, 4]],  # the maxima tie
        [[9, 1, 6, 8], [7, 6, 5, 2]],
        [[3, 3, 3], [3, 3, 3]],
        [[4, 0, 1], [2, 0, 1]],
    ):
        yield (unit * np.array(costs),)
        yield (unit * np.array(costs) / 4,)
    yield (np.array([[5, 5, 9], [6, 5, 9]]) + unit,)  # means that differ by less than 1
    yield (np.array([[5.0004, 5.0002, 5.0003]]) * unit,)
    yield (rng.uniform(1, 9, (4, 1)),)
    for scale in (1e-5, 1e12):  # no smaller, so that `np.isclose` is a fair test for a tie
        yield (scale * rng.permutation(RIVALS)[:, [2, 4, 0, 1, 3]],)


def selection(reference, summary, hints):
    """The exercise of choosing the column whose `summary` is least."""
    exercise = Exercise(reference, hints=hints)
    exercise.group("everyday tables", 0.5)(rivals)
    exercise.group("ties, integers, other shapes and other scales", 0.5)(ties_and_other_tables)

    @exercise.mistake("picks-a-fold", "That is the index of a row, a fold. Check the axis.")
    def _(costs):
        return np.argmin(summary(costs, axis=1))

    @exercise.mistake("value-not-index", "That is the winning cost. Return where it is: its index.")
    def _(costs):
        return np.min(summary(costs, axis=0))

    @exercise.mistake("picks-the-worst", "You pick the column with the highest costs. Low is good.")
    def _(costs):
        return np.argmax(summary(costs, axis=0))

    @exercise.mistake(
        "last-on-a-tie", "On a tie you return the last of the columns, not the first."
    )
    def _(costs):
        return costs.shape[1] - 1 - np.argmin(summary(costs, axis=0)[::-1])

    @exercise.mistake("counts-from-one", "Your index is one too large. The first column is 0.")
    def _(costs):
        return np.argmin(summary(costs, axis=0)) + 1

    @exercise.mistake("best-single-cost", "You judge a column by its luckiest fold.")
    def _(costs):
        return np.argmin(costs.min(axis=0))

    @exercise.mistake(
        "no-axis",
        "You return 0, wherever the best column is. Print each step: does one leave a single "
        "number too soon, as it would without an `axis`?",
    )
    def _(costs):
        return np.argmin(summary(costs))

    @exercise.mistake("flattened", "That is the place of the least entry in the whole table.")
    def _(costs):
        return np.argmin(costs)

    @exercise.mistake(
        "array-of-indices",
        "That is an array of the best columns. Return the first of them, as one number.",
    )
    def _(costs):
        summaries = summary(costs, axis=0)
        return np.flatnonzero(summaries == summaries.min())

    return exercise


select_average = selection(
    linlab.select_average,
    np.mean,
    hints=[
        "First reduce each column to one number. Then find where the least of those is.",
        "`np.mean` takes an `axis`, the one that disappears. `np.argmin` gives the place of "
        "the first least entry.",
        "Fill in the gaps:\nmeans = np.mean(costs, axis=___)\nreturn ___",
    ],
)


@select_average.mistake("median", "You compare the columns' medians. The average is the mean.")
def _(costs):
    return np.argmin(np.median(costs, axis=0))


@select_average.mistake(
    "worst-case", "That is the other rule: you judge a column by its worst fold."
)
def _(costs):
    return np.argmin(costs.max(axis=0))


select_minmax = selection(
    linlab.select_minmax,
    np.max,
    hints=[
        "Judge each column by its worst fold, and then take the column whose worst is least bad.",
        "`np.max` with an `axis` gives values, and `np.argmin` gives a place. You need one of "
        "each.",
        "Fill in the gaps:\nworst = ___  # one number for each column\nreturn np.argmin(___)",
    ],
)


@select_minmax.mistake("average", "That is the other rule: you judge a column by its mean.")
def _(costs):
    return np.argmin(costs.mean(axis=0))


@select_minmax.mistake("least-range", "You pick the steadiest column. It may be steadily bad.")
def _(costs):
    return np.argmin(np.ptp(costs, axis=0))


@select_minmax.mistake(
    "argmax-for-max",
    "You compare where each column's largest cost is. Compare the costs themselves.",
)
def _(costs):
    return np.argmin(costs.argmax(axis=0))


@select_minmax.mistake(
    "max-min",
    "You pick the column whose least cost is largest. The two steps are the wrong way round.",
)
def _(costs):
    return np.argmax(costs.min(axis=0))


def screened(X, t, keep, lam, folds, choosers):
    """`choosers(rest, fold)` gives the rows that choose the columns."""
    costs = []
    for rest, fold in splits(len(t), folds):
        rows = choosers(rest, fold)
        kept = np.argsort(-abs(np.corrcoef(t[rows], X[rows].T)[0, 1:]))[:keep]
        costs.append(table(X[:, kept], t, [lam], [(rest, fold)])[0, 0])
    return np.array(costs)


def honest_costs(X, t, keep, lam, folds):
    return screened(X, t, keep, lam, folds, lambda rest, fold: rest)


honest_costs = Exercise(
    honest_costs,
    hints=[
        "Follow one held-out patient through the colleague's loop. Which steps see that "
        "patient's target?",
        "A comment can be wrong. Print `kept` in each round: does it ever change? `np.delete` "
        "leaves rows out.",
        "Only the choice of columns needs to change:\n"
        "for k, fold in enumerate(folds):\n"
        "    kept = most_correlated(___, ___, keep)\n"
        "    ___",
    ],
)


# With so many columns of noise, other rows always choose other columns in some fold.
@honest_costs.group("many columns of noise", 1)
def _(rng):
    yield *samples(rng, 14, 40), 5, rng.uniform(0.2, 0.5), shuffled(rng, 5, 4, 5)
    yield *samples(rng, 17, 30), 7, rng.uniform(0.6, 2), shuffled(rng, 4, 5, 4, 4)


@honest_costs.group("one column kept, all kept, two folds, and integers", 1)
def _(rng):
    yield *samples(rng, 13, 40), 1, rng.uniform(0.2, 0.5), shuffled(rng, 4, 5, 4)
    yield *samples(rng, 9, 3), 3, rng.uniform(0.2, 0.5), shuffled(rng, 3, 3, 3)
    X, t = rng.integers(-999, 999, (15, 40)), rng.permutation(40)[:15]
    yield X, t, 4, 2, shuffled(rng, 8, 7)


@honest_costs.mistake(
    "still-leaks",
    "These are the colleague's costs. The held-out patients still have a say in the "
    "model. Which step sees their targets?",
)
def _(X, t, keep, lam, folds):
    return screened(X, t, keep, lam, folds, lambda rest, fold: slice(None))


@honest_costs.mistake(
    "chosen-on-the-fold", "The held-out rows choose the columns. They are the rows that must not."
)
def _(X, t, keep, lam, folds):
    return screened(X, t, keep, lam, folds, lambda rest, fold: fold)


@honest_costs.mistake(
    "inverted-indices", "`~` flips True and False. On row numbers it counts from the other end."
)
def _(X, t, keep, lam, folds):
    return screened(X, t, keep, lam, folds, lambda rest, fold: ~fold)


@honest_costs.mistake(
    "chosen-once",
    "One fold's training rows choose the columns for all. Those rows are held out in the "
    "other folds, so choose again in each.",
)
def _(X, t, keep, lam, folds):
    return screened(X, t, keep, lam, folds, lambda rest, fold: np.concatenate(folds[1:]))


@honest_costs.mistake(
    "averaged", "That is the mean over the folds. Return a cost for each of them."
)
def _(X, t, keep, lam, folds):
    return honest_costs(X, t, keep, lam, folds).mean()


@OwnSample
def sample(rng):
    patients = data.diabetes()
    rows = rng.permutation(len(patients.t))[:40]
    X = patients.X[rows]
    return (X - X.mean(axis=0)) / X.std(axis=0), patients.t[rows]


CANDIDATES = np.logspace(-3, 2, 16)
ONE_DECIMAL = {"rtol": 0, "atol": 0.11}  # enough for the difference of two rounded numbers


def as_rmse(costs):
    return np.sqrt(2 * np.mean(costs))


def best_column(clinic, select=linlab.select_average):
    costs = linlab.ridge_loo_costs(*clinic, CANDIDATES)
    return costs[:, select(costs)]


my_expected_miss = Question(
    "my_expected_miss",
    2,
    lambda clinic: as_rmse(best_column(clinic)),
    **ONE_DECIMAL,
    hints=[
        "Make the leave-one-out table, choose a column, and turn that column's mean cost into "
        "an RMSE.",
        "J is half a mean square, and the RMSE is the root of a mean square. Average over the "
        "patients before you take the root.",
        "Fill in the gaps:\n"
        "costs = ridge_loo_costs(___, ___, candidates)\n"
        "column = np.asarray(costs)[:, ___]\n"
        "print(np.sqrt(___))",
    ],
)


@my_expected_miss.mistake(
    "half-left-in", "That is the root of J. J holds a half, and the RMSE does not."
)
def _(clinic):
    return np.sqrt(best_column(clinic).mean())


@my_expected_miss.mistake(
    "cost-not-rmse", "That is the cost J, in squared points. The RMSE is in points."
)
def _(clinic):
    return best_column(clinic).mean()


@my_expected_miss.mistake(
    "root-before-mean",
    "That is the mean absolute error. Average the squares first, and then take the root.",
)
def _(clinic):
    return np.sqrt(2 * best_column(clinic)).mean()


def plain_costs(clinic):
    """Of least squares: each patient's cost when left out, and the training cost."""
    left_out = linlab.ridge_loo_costs(*clinic, np.zeros(1))
    return left_out, linlab.cost(*clinic, *linlab.fit_linear(*clinic))


def optimism(clinic):
    left_out, training = plain_costs(clinic)
    return as_rmse(left_out) - as_rmse(training)


my_optimism = Question(
    "my_optimism",
    2,
    optimism,
    **ONE_DECIMAL,
    hints=[
        "You need two RMSEs of one method: on the patients that it was fitted to, and on "
        "patients left out in turn.",
        "Least squares is ridge with λ = 0. Turn each mean cost into an RMSE before you subtract.",
        "Fill in the gaps:\n"
        "training = cost(my_X, my_t, *___)\n"
        "left_out = np.mean(ridge_loo_costs(my_X, my_t, np.array([___])))\n"
        "print(___ - ___)",
    ],
)


@my_optimism.mistake(
    "against-ridge",
    "You compare with the leave-one-out RMSE of ridge. Both errors should be those of "
    "least squares.",
)
def _(clinic):
    return as_rmse(best_column(clinic)) - as_rmse(plain_costs(clinic)[1])


@my_optimism.mistake(
    "root-of-the-gap", "You subtract the costs and then take a root. Find each RMSE first."
)
def _(clinic):
    left_out, training = plain_costs(clinic)
    return as_rmse(left_out - training)


@my_optimism.mistake(
    "half-left-in", "You subtract the roots of two costs. J holds a half, and the RMSE does not."
)
def _(clinic):
    return optimism(clinic) / np.sqrt(2)


times_trained = Practice(
    "times_trained",
    "b",
    options="abcd",
    reasons={
        "a": "That is how often it is held out. What is it doing in the other fits?",
        "b": "It is held out with its own fold, and trained on in the other four fits.",
        "c": "Then no fit could be scored on it fairly. It must sit out once.",
        "d": "The shuffle decides which fold it is in. Whichever that is, it is in exactly one.",
    },
)

sorted_blocks = Practice(
    "sorted_blocks",
    "c",
    options="abc",
    reasons={
        "a": "Patients who are alike help only if some of them are among the training rows. "
        "Here they are all held out together.",
        "b": "Everyone is held out once, but from different training rows. Who is left to "
        "train on when the worst cases are held out?",
        "c": "The mildest and the worst blocks lie outside all that their models have seen.",
    },
)

fewest_folds = Practice(
    "fewest_folds",
    "a",
    options="abcd",
    reasons={
        "a": "Each fit has only 20 patients for 11 unknowns, so it overfits badly.",
        "b": "Its fits have 32 patients each. Does another choice leave fewer?",
        "c": "A cost on one patient is noisy, but we average 40 of them. Each fit has 39 "
        "patients, the most of all.",
        "d": "Each estimates the cost of a fit to its own number of rows. How many is that, "
        "for each?",
    },
)

by_eye = Practice(
    "by_eye",
    "b",
    options="abcd",
    reasons={
        "a": "That column has a cost of 100. Look only at the larger cost in each column.",
        "b": "The worst costs are 100, 11, 19, 20 and 1000, and 11 is the least of them.",
        "c": "That column has a low mean, but min-max looks only at its worst cost, 19.",
        "d": "That column holds the least single cost, but min-max judges it by its worst, 20.",
    },
)

more_models = Practice(
    "more_models",
    "d",
    options="abcd",
    reasons={
        "a": "That needs some models to be truly better, and here none is.",
        "b": "Each true cost is 0.5, but a cost measured on 40 patients scatters around it. "
        "Which one do we keep?",
        "c": "Good luck on one set does not bring bad luck on another. The errors are independent.",
        "d": "The winner is the luckiest on that test set, and luck does not carry over to new "
        "patients.",
    },
)

honest_noise = Practice(
    "honest_noise",
    "a",
    options="abc",
    reasons={
        "a": "The model fits chance patterns, so its predictions scatter around the mean, and "
        "that adds error.",
        "b": "There is nothing to learn, but the model does not know that. Will its weights be "
        "zero?",
        "c": "Any gain over the mean would be a prediction of pure noise, for patients who "
        "were never seen.",
    },
)
