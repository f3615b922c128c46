"""How 07_generalization is marked."""

import numpy as np

import linlab
from linlab_grader import draws
from linlab_grader.checks import Exercise, OwnSample, Practice, Question, Rng
from linlab_kit import data

PAIRS = "That is a pair of costs for each setting. Return two sequences: training, then validation."
MISSING_HALF = "Your costs are twice too large. J carries a half."
SUMMED = "Your costs grow with the number of samples. J is a mean."


def table(rng, n, d, fraction):
    """Over 10¹² test sets are possible in every case, so that another seed gives another."""
    X, t = draws.floats(rng, n, d).round(3), rng.permutation(n) + 0.25
    X[:, 0] = rng.permutation(n) / 8 - 2
    return X, t, fraction, Rng(int(rng.integers(2**31)))


train_test_split = Exercise(
    linlab.train_test_split,
    hints=[
        "Shuffle the row numbers once, and cut that list in two. Use the same numbers for `X` "
        "and for `t`.",
        "`rng.permutation(len(t))` shuffles the row numbers, and `X[rows]` picks rows out.",
        "Fill in the gaps:\n"
        "order = ___\n"
        "n_test = round(___)\n"
        "test, train = order[___], order[___]\n"
        "return X[train], ___, ___, ___",
    ],
)


@train_test_split.group("everyday data", 1.5, rule="random_split")
def _(rng):
    # Sizes that round up, down and not at all. At a share of 0.8, careless draws always clash.
    for sizes in ((72, 2, 0.8), (53, 3, 0.3), (60, 2, 0.25), (57, 2, 0.25)):
        yield table(rng, *sizes)


@train_test_split.group("sizes that end in a half", 0.5, rule="random_split")
def _(rng):
    for sizes in ((58, 2, 0.25), (62, 2, 0.25), (45, 2, 0.5), (47, 2, 0.5), (66, 2, 0.75)):
        yield table(rng, *sizes)


@train_test_split.group("integers, repeated samples, one column and wide", 1, rule="random_split")
def _(rng):
    X, t, fraction, seed = table(rng, 67, 1, 0.7)
    yield X, t, fraction, seed
    yield (8 * X).astype(int), t, 0.4, seed
    yield X, draws.integers(rng, 67), 0.3, seed
    twice = rng.permutation(np.r_[:67, :13])
    yield X[twice], t[twice], 0.45, seed
    yield np.add.outer(rng.permutation(44), np.arange(49) % 2), np.arange(44), 0.5, seed


@train_test_split.mistake(
    "parts-out-of-order",
    "The training inputs and their targets come first, and then the test inputs and theirs.",
)
def _(X, t, test_fraction, rng):
    test, train = np.split(rng.permutation(len(t)), [round(len(t) * test_fraction)])
    return X[train], X[test], t[train], t[test]


@train_test_split.mistake(
    "sides-swapped",
    "Your training set has the test set's share. Check which is which, and the order returned.",
)
def _(X, t, test_fraction, rng):
    train, test = np.split(rng.permutation(len(t)), [round(len(t) * test_fraction)])
    return X[train], t[train], X[test], t[test]


@train_test_split.mistake(
    "test-size-not-rounded",
    "It must be the whole number nearest to N times `test_fraction`. `int` rounds down, "
    "`ceil` rounds up, and a coin toss for each row gives a size that varies.",
)
def _(X, t, test_fraction, rng):
    test, train = np.split(rng.permutation(len(t)), [int(len(t) * test_fraction)])
    return X[train], t[train], X[test], t[test]


@train_test_split.mistake(
    "halves-rounded-otherwise",
    "When the test set's size ends in a half, it goes to the even neighbour. "
    "Use Python's `round`, on the test set's size and not the training set's.",
)
def _(X, t, test_fraction, rng):
    test, train = np.split(rng.permutation(len(t)), [int(len(t) * test_fraction + 0.5)])
    return X[train], t[train], X[test], t[test]


@train_test_split.mistake(
    "pairs-broken", "X and t have been put in different orders. One choice of rows must serve both."
)
def _(X, t, test_fraction, rng):
    X, t, n = rng.permutation(X), rng.permutation(t), round(len(t) * test_fraction)
    return X[n:], t[n:], X[:n], t[:n]


@train_test_split.mistake(
    "drawn-with-replacement",
    "`rng.integers`, and `rng.choice` by default, can draw the same row again. Each is used once.",
)
def _(X, t, test_fraction, rng):
    test = rng.choice(len(t), round(len(t) * test_fraction))
    train = np.setdiff1d(np.arange(len(t)), test)
    return X[train], t[train], X[test], t[test]


@train_test_split.mistake(
    "sides-overlap", "The training set must be exactly the rows that the test set leaves."
)
def _(X, t, test_fraction, rng):
    n = round(len(t) * test_fraction)
    test, train = rng.permutation(len(t))[:n], rng.permutation(len(t))[n:]
    return X[train], t[train], X[test], t[test]


@train_test_split.mistake(
    "rows-lost",
    "Every row belongs on one side, even one that repeats another. "
    "Check that one side starts just where the other stops.",
)
def _(X, t, test_fraction, rng):
    order, n = rng.permutation(len(t)), round(len(t) * test_fraction)
    return X[order[n + 1 :]], t[order[n + 1 :]], X[order[:n]], t[order[:n]]


@train_test_split.mistake(
    "not-shuffled",
    "Let `rng` choose the test rows from the whole table. If you shuffle, do it before you cut, "
    "and use the result.",
)
def _(X, t, test_fraction, rng):
    n = round(len(t) * test_fraction)
    return X[n:], t[n:], X[:n], t[:n]


@train_test_split.mistake(
    "rows-altered", "Move whole rows, and leave the numbers within each row as they are."
)
def _(X, t, test_fraction, rng):
    X, n = rng.permuted(X, axis=0), round(len(t) * test_fraction)
    return X[n:], t[n:], X[:n], t[:n]


@train_test_split.mistake("column-vector", "The targets stand in columns. Vectors here are (N,).")
def _(X, t, test_fraction, rng):
    rows, n = rng.permutation(np.column_stack([X, t])), round(len(t) * test_fraction)
    return rows[n:, :-1], rows[n:, -1:], rows[:n, :-1], rows[:n, -1:]


split_luck = Practice(
    "split_luck",
    "b",
    options="abcd",
    reasons={
        "a": "It is higher on average. But about 110 test patients can be an easy lot, just by "
        "chance.",
        "b": "The fit favours its own rows a little, and the luck of the split is larger than "
        "that.",
        "c": "The rows are alike, but the weights were chosen to suit one side.",
        "d": "The cost is a mean, so it does not grow with the number of rows.",
    },
)

more_samples = Practice(
    "more_samples",
    "a",
    options="abc",
    reasons={
        "a": "Ten weights cannot chase 100 noisy samples, so the noise mostly averages out. "
        "How flexible is too flexible depends on how much data there is.",
        "b": "It still has only ten weights. Can they chase 100 samples?",
        "c": "It overfitted because ten weights could pass through all ten samples. Can they now?",
    },
)


def curve_study(rng, n, m, degrees):
    """Inputs spread well enough for the normal equations, but neither sorted nor centred."""
    x_train = rng.permutation(np.linspace(-1.1, 1.5, n) + rng.uniform(-0.5, 0.5, n) / n)
    x_val = rng.uniform(-1.3, 1.7, m)
    t_train, t_val = (2 + np.sin(2 * x) + rng.normal(0, 0.5, len(x)) for x in (x_train, x_val))
    return x_train, t_train, x_val, t_val, np.array(degrees)


degree_costs = Exercise(
    linlab.degree_costs,
    hints=[
        "For each degree there is one fit, and there are two scores. The validation inputs "
        "need a design matrix too.",
        "Use `polynomial_basis`, `least_squares`, and `cost` with a bias of 0.",
        "Fill in the gaps:\n"
        "training, validation = [], []\n"
        "for degree in degrees:\n"
        "    w = least_squares(___, ___)\n"
        "    training.append(cost(___, t_train, w, 0))\n"
        "    validation.append(___)\n"
        "return training, validation",
    ],
)


@degree_costs.group("everyday data", 1.5)
def _(rng):
    for sizes in ((11, 7, [1, 2, 3]), (9, 13, [1, 2, 4, 5]), (8, 8, [2, 3, 4])):
        yield curve_study(rng, *sizes)


@degree_costs.group("degree 0, and degrees in any order", 1)
def _(rng):
    for sizes in ((9, 6, [0, 1, 2, 3]), (10, 7, [3, 0, 4, 1]), (7, 5, [2]), (7, 5, [2, 0])):
        yield curve_study(rng, *sizes)


@degree_costs.group("integers, an exact fit, and one validation sample", 0.5)
def _(rng):
    x_train, x_val = rng.permutation(np.arange(-3, 6)), rng.integers(-4, 7, 5)
    yield x_train, draws.integers(rng, 9), x_val, draws.integers(rng, 5), np.array([0, 1, 3])
    yield curve_study(rng, 4, 6, [1, 2, 3])
    yield curve_study(rng, 7, 1, [0, 1, 2])


@degree_costs.mistake("missing-half", MISSING_HALF)
def _(x_train, t_train, x_val, t_val, degrees):
    training, validation = [], []
    for degree in degrees:
        p = np.polyfit(x_train, t_train, degree)
        r, s = np.polyval(p, x_train) - t_train, np.polyval(p, x_val) - t_val
        training.append(np.mean(r**2))
        validation.append(np.mean(s**2))
    return training, validation


@degree_costs.mistake("sum-not-mean", SUMMED)
def _(x_train, t_train, x_val, t_val, degrees):
    training, validation = [], []
    for degree in degrees:
        p = np.polyfit(x_train, t_train, degree)
        r, s = np.polyval(p, x_train) - t_train, np.polyval(p, x_val) - t_val
        training.append(r @ r / 2)
        validation.append(s @ s / 2)
    return training, validation


@degree_costs.mistake(
    "rmse-not-cost", "Those are root mean squared errors. The cost J has a half and no root."
)
def _(x_train, t_train, x_val, t_val, degrees):
    training, validation = [], []
    for degree in degrees:
        p = np.polyfit(x_train, t_train, degree)
        r, s = np.polyval(p, x_train) - t_train, np.polyval(p, x_val) - t_val
        training.append(np.sqrt(np.mean(r**2)))
        validation.append(np.sqrt(np.mean(s**2)))
    return training, validation


@degree_costs.mistake(
    "refitted-on-validation",
    "You fit again on the validation samples. Score the training set's polynomial on them.",
)
def _(x_train, t_train, x_val, t_val, degrees):
    training, validation = [], []
    for degree in degrees:
        p = np.polyfit(x_train, t_train, degree)
        r, s = (
            np.polyval(p, x_train) - t_train,
            np.polyval(np.polyfit(x_val, t_val, degree), x_val) - t_val,
        )
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return training, validation


@degree_costs.mistake(
    "fitted-to-both", "The validation samples take part in your fit. They are only for scoring."
)
def _(x_train, t_train, x_val, t_val, degrees):
    training, validation = [], []
    for degree in degrees:
        p = np.polyfit(np.r_[x_train, x_val], np.r_[t_train, t_val], degree)
        r, s = np.polyval(p, x_train) - t_train, np.polyval(p, x_val) - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return training, validation


@degree_costs.mistake(
    "training-size-for-both",
    "The validation cost is divided by the training set's size. Each set has its own N.",
)
def _(x_train, t_train, x_val, t_val, degrees):
    training, validation = [], []
    for degree in degrees:
        p = np.polyfit(x_train, t_train, degree)
        r, s = np.polyval(p, x_train) - t_train, np.polyval(p, x_val) - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(s @ s / (2 * len(r)))
    return training, validation


@degree_costs.mistake(
    "degree-one-short", "Each polynomial is one degree too low. Degree d has d + 1 weights."
)
def _(x_train, t_train, x_val, t_val, degrees):
    training, validation = [], []
    for degree in degrees:
        p = np.linalg.lstsq(np.vander(x_train, degree), t_train, rcond=None)[0]
        r, s = np.polyval(p, x_train) - t_train, np.polyval(p, x_val) - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return training, validation


@degree_costs.mistake(
    "degree-one-over", "Each polynomial is one degree too high. Degree d ends at x to the d."
)
def _(x_train, t_train, x_val, t_val, degrees):
    training, validation = [], []
    for degree in degrees:
        p = np.polyfit(x_train, t_train, degree + 1)
        r, s = np.polyval(p, x_train) - t_train, np.polyval(p, x_val) - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return training, validation


@degree_costs.mistake(
    "place-not-degree",
    "You fit degrees 0, 1, 2 and so on, whatever `degrees` holds. Use its values.",
)
def _(x_train, t_train, x_val, t_val, degrees):
    training, validation = [], []
    for degree in range(len(degrees)):
        p = np.polyfit(x_train, t_train, degree)
        r, s = np.polyval(p, x_train) - t_train, np.polyval(p, x_val) - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return training, validation


@degree_costs.mistake(
    "weights-reversed",
    "Your weights meet the wrong powers. "
    "`np.polyfit` puts the highest first, and `polynomial_basis` last.",
)
def _(x_train, t_train, x_val, t_val, degrees):
    training, validation = [], []
    for degree in degrees:
        p = np.polyfit(x_train, t_train, degree)[::-1]
        r, s = np.polyval(p, x_train) - t_train, np.polyval(p, x_val) - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return training, validation


@degree_costs.mistake("list-of-pairs", PAIRS)
def _(x_train, t_train, x_val, t_val, degrees):
    training, validation = [], []
    for degree in degrees:
        p = np.polyfit(x_train, t_train, degree)
        r, s = np.polyval(p, x_train) - t_train, np.polyval(p, x_val) - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return list(zip(training, validation, strict=True))


def costs_of(polynomials, *sets):
    return [[np.mean((np.polyval(p, x) - t) ** 2) / 2 for p in polynomials] for x, t in sets]


@degree_costs.mistake(
    "constant-split-with-bias",
    "Your predictions hold only half of the constant term. With a column of ones in the basis, "
    "`fit_linear` shares it between that column's weight and b.",
)
def _(x_train, t_train, x_val, t_val, degrees):
    fits = [np.polyfit(x_train, t_train, degree) for degree in degrees]
    return costs_of([np.r_[p[:-1], p[-1] / 2] for p in fits], (x_train, t_train), (x_val, t_val))


@degree_costs.mistake(
    "constant-added-twice",
    "Your predictions hold the constant term twice. The basis has its ones, so b is 0.",
)
def _(x_train, t_train, x_val, t_val, degrees):
    fits = [np.polyfit(x_train, t_train, degree) for degree in degrees]
    return costs_of([np.r_[p[:-1], 2 * p[-1]] for p in fits], (x_train, t_train), (x_val, t_val))


@degree_costs.mistake(
    "constant-dropped",
    "Your predictions leave out the constant term. Every weight of the fit has a part in them.",
)
def _(x_train, t_train, x_val, t_val, degrees):
    fits = [np.polyfit(x_train, t_train, degree) for degree in degrees]
    return costs_of([np.r_[p[:-1], 0] for p in fits], (x_train, t_train), (x_val, t_val))


@degree_costs.mistake(
    "last-degree-only", "Those are the last degree's costs alone. Keep each degree's as you go."
)
def _(x_train, t_train, x_val, t_val, degrees):
    fit = np.polyfit(x_train, t_train, degrees[-1])
    return np.ravel(costs_of([fit], (x_train, t_train), (x_val, t_val))).tolist()


choose_and_test = Exercise(
    "choose_and_test",
    hints=[
        "Read each line aloud. Which samples does each fit see? What kind of thing does "
        "`np.argmin` return?",
        "`degree_costs` fits to its first pair of arrays, and scores on its second. For the "
        "other bug, follow the code by hand with the degrees 5, 3 and 1.",
        "Fill in the gaps:\n"
        "_, validation_costs = degree_costs(x_train, t_train, x_val, t_val, degrees)\n"
        "best = ___[np.argmin(validation_costs)]\n"
        "_, test_costs = degree_costs(___, ___, ___, ___, np.array([best]))\n"
        "return best, test_costs[0]",
    ],
)


def three_sets(rng, degrees):
    """Each set favours another degree, the validation set clearly, and its choice is not last."""
    while True:
        inputs = [np.linspace(-1, 1, 8), rng.uniform(-1, 1, 7), rng.uniform(-1, 1, 9)]
        sets = [(x, np.sin(3 * x) + rng.normal(0, 0.4, len(x))) for x in inputs]
        costs = [costs_by_polyfit(*sets[0], *scored, degrees) for scored in sets]
        best, second = np.sort(costs[1])[:2]
        chosen = np.argmin(costs[1])
        is_inside = 0 < chosen < len(degrees) - 1
        if len(set(np.argmin(costs, axis=1))) == 3 and best < 0.95 * second and is_inside:
            return *sets[0], *sets[1], *sets[2], np.array(degrees)


def costs_by_polyfit(x_fit, t_fit, x, t, degrees):
    return costs_of([np.polyfit(x_fit, t_fit, degree) for degree in degrees], (x, t))[0]


@choose_and_test.group("every degree from 0 upward", 1)
def _(rng):
    return (three_sets(rng, range(count)) for count in (6, 7))


@choose_and_test.group("some degrees, in any order", 1)
def _(rng):
    return (three_sets(rng, degrees) for degrees in ([5, 3, 1, 4], [6, 4, 3, 2]))


@choose_and_test.mistake(
    "fitted-to-test-set",
    "The polynomial that you score was fitted to the test set itself, so its cost "
    "flatters it. Which set should the weights come from?",
)
def _(x_train, t_train, x_val, t_val, x_test, t_test, degrees):
    place = np.argmin(costs_by_polyfit(x_train, t_train, x_val, t_val, degrees))
    return degrees[place], costs_by_polyfit(x_test, t_test, x_test, t_test, degrees)[place]


@choose_and_test.mistake(
    "place-for-degree",
    "You use the winner's place in `degrees` as its degree. The two agree only when the "
    "list runs 0, 1, 2 and so on.",
)
def _(x_train, t_train, x_val, t_val, x_test, t_test, degrees):
    place = np.argmin(costs_by_polyfit(x_train, t_train, x_val, t_val, degrees))
    return place, costs_by_polyfit(x_train, t_train, x_test, t_test, [place])[0]


@choose_and_test.mistake(
    "place-returned", "The cost is right, but you return the winner's place in `degrees`."
)
def _(x_train, t_train, x_val, t_val, x_test, t_test, degrees):
    place = np.argmin(costs_by_polyfit(x_train, t_train, x_val, t_val, degrees))
    return place, costs_by_polyfit(x_train, t_train, x_test, t_test, degrees)[place]


@choose_and_test.mistake(
    "chosen-on-test-set", "You choose by the test cost. The test set takes no part in the choice."
)
def _(x_train, t_train, x_val, t_val, x_test, t_test, degrees):
    costs = costs_by_polyfit(x_train, t_train, x_test, t_test, degrees)
    return degrees[np.argmin(costs)], min(costs)


@choose_and_test.mistake(
    "validation-cost", "That is the winner's validation cost. Score it on the test set."
)
def _(x_train, t_train, x_val, t_val, x_test, t_test, degrees):
    costs = costs_by_polyfit(x_train, t_train, x_val, t_val, degrees)
    return degrees[np.argmin(costs)], min(costs)


like_degree_nine = Practice(
    "like_degree_nine",
    "a",
    options="abc",
    reasons={
        "a": "Each training sample is its own nearest neighbour, so the curve passes through "
        "all ten, noise included. A small k is the flexible end.",
        "b": "An average of three smooths some of the noise away. Degree 9 smoothed none: it "
        "passed through every sample.",
        "c": "A larger degree is more flexible, but is a larger k? Averaging nine of the ten "
        "targets gives almost the same prediction everywhere.",
    },
)


def repeated_fits(rng, models, points):
    """Misses that differ from point to point, in size and in sign."""
    truth = draws.floats(rng, points)
    offsets = np.resize([1.5, -0.7, 2.5], points) * rng.uniform(0.8, 1.2, points)
    return truth + offsets + rng.normal(0, 0.6, (models, points)), truth


bias_variance = Exercise(
    linlab.bias_variance,
    hints=[
        "First find the average model, which has one prediction at each point. Compare it "
        "with the truth, and then compare the models with it.",
        "A row is a model, so `axis=0` averages over the models. `np.mean` with no axis "
        "averages over everything.",
        "Fill in the gaps:\n"
        "average = predictions.mean(axis=___)\n"
        "return np.mean((___) ** 2), np.mean((___) ** 2)",
    ],
)


@bias_variance.group("everyday data", 1)
def _(rng):
    return (repeated_fits(rng, *shape) for shape in draws.EVERYDAY)


@bias_variance.group("integers, one model, one point, square and wide", 1)
def _(rng):
    yield from (repeated_fits(rng, *shape) for shape in draws.EDGES)
    predictions = draws.integers(rng, 7, 3)
    predictions[0] += 1 - predictions.sum(axis=0) % 7  # so that no mean is a whole number
    yield predictions, draws.integers(rng, 3)
    yield predictions, draws.floats(rng, 3)


@bias_variance.mistake(
    "models-not-averaged",
    "Your first number is the whole mean squared miss. Bias is the miss of the average model.",
)
def _(predictions, truth):
    return np.mean((predictions - truth) ** 2), np.mean(predictions.var(axis=0))


@bias_variance.mistake(
    "squared-after-averaging",
    "You average the bias over the points before squaring, so misses cancel. Square first.",
)
def _(predictions, truth):
    return np.mean(predictions.mean(axis=0) - truth) ** 2, np.mean(predictions.var(axis=0))


@bias_variance.mistake(
    "bias-not-squared", "Your first number is the mean bias. Square it at each point."
)
def _(predictions, truth):
    return np.mean(predictions.mean(axis=0) - truth), np.mean(predictions.var(axis=0))


@bias_variance.mistake(
    "absolute-bias", "Your first number is the mean size of the bias. Square it at each point."
)
def _(predictions, truth):
    return np.mean(np.abs(predictions.mean(axis=0) - truth)), np.mean(predictions.var(axis=0))


@bias_variance.mistake(
    "variance-across-points",
    "That is how each model varies from point to point. Ask how the models differ at one point.",
)
def _(predictions, truth):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), np.mean(predictions.var(axis=1))


@bias_variance.mistake(
    "variance-of-everything",
    "That is the variance of the whole table. Each point has a mean of its own.",
)
def _(predictions, truth):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), predictions.var()


@bias_variance.mistake(
    "variance-about-truth",
    "Your variance is measured from the truth. Measure it from the average model.",
)
def _(predictions, truth):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), np.mean((predictions - truth) ** 2)


@bias_variance.mistake(
    "n-minus-one",
    "Your variance divides by one less than the number of models. Here it divides by that number.",
)
def _(predictions, truth):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), np.mean(
        predictions.var(axis=0, ddof=1)
    )


@bias_variance.mistake(
    "deviation-not-variance", "That is the standard deviation. The variance is its square."
)
def _(predictions, truth):
    return np.mean((predictions.mean(axis=0) - truth) ** 2), np.mean(predictions.std(axis=0))


@bias_variance.mistake(
    "summed-over-points", "Your terms grow with the number of points. Average over them."
)
def _(predictions, truth):
    return np.sum((predictions.mean(axis=0) - truth) ** 2), np.sum(predictions.var(axis=0))


@bias_variance.mistake(
    "not-averaged-over-points", "Those are the terms at each point. Average each over the points."
)
def _(predictions, truth):
    return (predictions.mean(axis=0) - truth) ** 2, predictions.var(axis=0)


@bias_variance.mistake(
    "extra-half", "Both terms are half what they should be. Only the cost J carries a half."
)
def _(predictions, truth):
    return np.mean((predictions.mean(axis=0) - truth) ** 2) / 2, np.mean(
        predictions.var(axis=0)
    ) / 2


@bias_variance.mistake(
    "one-mean-for-all",
    "You take one mean of the whole table. The average model has a prediction at each point.",
)
def _(predictions, truth):
    return np.mean((predictions.mean() - truth) ** 2), predictions.var()


@bias_variance.mistake(
    "divided-by-models",
    "You add over the points, but divide by the number of models. A column is a point.",
)
def _(predictions, truth):
    bias, variance = (predictions.mean(axis=0) - truth) ** 2, predictions.var(axis=0)
    return bias.sum() / len(predictions), variance.sum() / len(predictions)


which_term = Practice(
    "which_term",
    "d",
    options="abcd",
    reasons={
        "a": "Bias is the miss of the average model. Look at the mean of the degree 9 fits, in "
        "the last figure.",
        "b": "A constant is the mean of ten targets, which changes little from study to study. "
        "It is wrong in the same way each time.",
        "c": "The noise term is that of the new target, 0.09 for every model. Noise that the "
        "fit has learned counts as variance.",
        "d": "A stiff model is wrong in the same way every time. A flexible one is right on "
        "average, and wrong in a new way each time.",
    },
)


def linear_study(rng, n, m, d, sizes, draw=draws.floats):
    """Every fit is well conditioned, even the one on the fewest rows."""
    while True:
        X = draw(rng, n, d)
        if all(np.linalg.cond(np.column_stack([np.ones(k), X[:k]])) < 40 for k in sizes):
            return X, draw(rng, n) + 3, draw(rng, m, d), draw(rng, m) + 3, np.array(sizes)


learning_curve = Exercise(
    linlab.learning_curve,
    hints=[
        "This is `degree_costs` again, but what changes is the number of training rows.",
        "`X_train[:n]` is the first n rows. `fit_linear` returns the w and b that `cost` needs.",
        "Fill in the gaps:\n"
        "training, validation = [], []\n"
        "for n in sizes:\n"
        "    w, b = fit_linear(___, ___)\n"
        "    training.append(cost(___, ___, w, b))\n"
        "    validation.append(cost(___, ___, w, b))\n"
        "return training, validation",
    ],
)


@learning_curve.group("everyday data", 1.5)
def _(rng):
    for sizes in ((13, 9, 2, [5, 8, 13]), (17, 11, 3, [6, 7, 10, 14]), (9, 14, 2, [5, 6, 8])):
        yield linear_study(rng, *sizes)


@learning_curve.group("sizes in any order, a single size, and an exact fit", 1)
def _(rng):
    for sizes in ((12, 7, 2, [9, 5, 12, 6]), (8, 8, 3, [6]), (7, 5, 2, [3, 7])):
        yield linear_study(rng, *sizes)


@learning_curve.group("integers, one feature, and one validation sample", 0.5)
def _(rng):
    yield linear_study(rng, 11, 6, 2, [5, 8, 11], draws.integers)
    yield linear_study(rng, 9, 5, 1, [3, 4, 8])
    yield linear_study(rng, 9, 1, 3, [6, 7, 9])


@learning_curve.mistake("missing-half", MISSING_HALF)
def _(X_train, t_train, X_val, t_val, sizes):
    A, B = (np.column_stack([np.ones(len(X)), X]) for X in (X_train, X_val))
    training, validation = [], []
    for n in sizes:
        A_n, t_n = A[:n], t_train[:n]
        w = np.linalg.lstsq(A_n, t_n, rcond=None)[0]
        r, s = A_n @ w - t_n, B @ w - t_val
        training.append(np.mean(r**2))
        validation.append(np.mean(s**2))
    return training, validation


@learning_curve.mistake("sum-not-mean", SUMMED)
def _(X_train, t_train, X_val, t_val, sizes):
    A, B = (np.column_stack([np.ones(len(X)), X]) for X in (X_train, X_val))
    training, validation = [], []
    for n in sizes:
        A_n, t_n = A[:n], t_train[:n]
        w = np.linalg.lstsq(A_n, t_n, rcond=None)[0]
        r, s = A_n @ w - t_n, B @ w - t_val
        training.append(r @ r / 2)
        validation.append(s @ s / 2)
    return training, validation


@learning_curve.mistake(
    "scored-on-all-training-rows",
    "Your training cost takes in rows that the fit never saw. Score it on its own n rows.",
)
def _(X_train, t_train, X_val, t_val, sizes):
    A, B = (np.column_stack([np.ones(len(X)), X]) for X in (X_train, X_val))
    training, validation = [], []
    for n in sizes:
        A_n, t_n = A[:n], t_train[:n]
        w = np.linalg.lstsq(A_n, t_n, rcond=None)[0]
        r, s = A @ w - t_train, B @ w - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return training, validation


@learning_curve.mistake(
    "validation-cut-too",
    "You cut the validation set to n rows as well. Every model is scored on all of it.",
)
def _(X_train, t_train, X_val, t_val, sizes):
    A, B = (np.column_stack([np.ones(len(X)), X]) for X in (X_train, X_val))
    training, validation = [], []
    for n in sizes:
        A_n, t_n = A[:n], t_train[:n]
        w = np.linalg.lstsq(A_n, t_n, rcond=None)[0]
        r, s = A_n @ w - t_n, B[:n] @ w - t_val[:n]
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return training, validation


@learning_curve.mistake(
    "fitted-to-all-rows",
    "Every fit uses the whole training set. It should see only the first n rows.",
)
def _(X_train, t_train, X_val, t_val, sizes):
    A, B = (np.column_stack([np.ones(len(X)), X]) for X in (X_train, X_val))
    training, validation = [], []
    for n in sizes:
        A_n, t_n = A[:n], t_train[:n]
        w = np.linalg.lstsq(A, t_train, rcond=None)[0]
        r, s = A_n @ w - t_n, B @ w - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return training, validation


@learning_curve.mistake(
    "refitted-on-validation",
    "You fit again on the validation rows. Score the training rows' model on them.",
)
def _(X_train, t_train, X_val, t_val, sizes):
    A, B = (np.column_stack([np.ones(len(X)), X]) for X in (X_train, X_val))
    training, validation = [], []
    for n in sizes:
        A_n, t_n = A[:n], t_train[:n]
        w = np.linalg.lstsq(A_n, t_n, rcond=None)[0]
        r, s = A_n @ w - t_n, B @ np.linalg.lstsq(B, t_val, rcond=None)[0] - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return training, validation


@learning_curve.mistake(
    "fitted-without-bias",
    "Your fits have no bias. `fit_linear` finds one, and `least_squares` alone does not.",
)
def _(X_train, t_train, X_val, t_val, sizes):
    A, B = X_train, X_val
    training, validation = [], []
    for n in sizes:
        A_n, t_n = A[:n], t_train[:n]
        w = np.linalg.lstsq(A_n, t_n, rcond=None)[0]
        r, s = A_n @ w - t_n, B @ w - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return training, validation


@learning_curve.mistake(
    "scored-without-bias", "The fit has a bias, but your predictions leave it out."
)
def _(X_train, t_train, X_val, t_val, sizes):
    A, B = (np.column_stack([np.ones(len(X)), X]) for X in (X_train, X_val))
    training, validation = [], []
    for n in sizes:
        A_n, t_n = A[:n], t_train[:n]
        w = np.linalg.lstsq(A_n, t_n, rcond=None)[0]
        r, s = A_n[:, 1:] @ w[1:] - t_n, B[:, 1:] @ w[1:] - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return training, validation


@learning_curve.mistake(
    "one-row-too-many", "Each fit uses n + 1 rows. A slice that stops at n has n rows already."
)
def _(X_train, t_train, X_val, t_val, sizes):
    A, B = (np.column_stack([np.ones(len(X)), X]) for X in (X_train, X_val))
    training, validation = [], []
    for n in sizes:
        A_n, t_n = A[: n + 1], t_train[: n + 1]
        w = np.linalg.lstsq(A_n, t_n, rcond=None)[0]
        r, s = A_n @ w - t_n, B @ w - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return training, validation


@learning_curve.mistake(
    "training-size-for-both",
    "The validation cost is divided by n. It is a mean over the validation rows.",
)
def _(X_train, t_train, X_val, t_val, sizes):
    A, B = (np.column_stack([np.ones(len(X)), X]) for X in (X_train, X_val))
    training, validation = [], []
    for n in sizes:
        A_n, t_n = A[:n], t_train[:n]
        w = np.linalg.lstsq(A_n, t_n, rcond=None)[0]
        r, s = A_n @ w - t_n, B @ w - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(s @ s / (2 * n))
    return training, validation


@learning_curve.mistake("list-of-pairs", PAIRS)
def _(X_train, t_train, X_val, t_val, sizes):
    A, B = (np.column_stack([np.ones(len(X)), X]) for X in (X_train, X_val))
    training, validation = [], []
    for n in sizes:
        A_n, t_n = A[:n], t_train[:n]
        w = np.linalg.lstsq(A_n, t_n, rcond=None)[0]
        r, s = A_n @ w - t_n, B @ w - t_val
        training.append(np.mean(r**2) / 2)
        validation.append(np.mean(s**2) / 2)
    return list(zip(training, validation, strict=True))


def curves(X_train, t_train, X_val, t_val, sizes):
    A, B = (np.column_stack([np.ones(len(X)), X]) for X in (X_train, X_val))
    training, validation = [], []
    for n in sizes:
        w = np.linalg.lstsq(A[:n], t_train[:n], rcond=None)[0]
        training.append(np.mean((A[:n] @ w - t_train[:n]) ** 2) / 2)
        validation.append(np.mean((B @ w - t_val) ** 2) / 2)
    return training, validation


@learning_curve.mistake(
    "rows-never-return",
    "Your training set can shrink but never grow. Do you overwrite it with its own first rows?",
)
def _(X_train, t_train, X_val, t_val, sizes):
    return curves(X_train, t_train, X_val, t_val, np.minimum.accumulate(sizes))


training_curve = Practice(
    "training_curve",
    "c",
    options="abc",
    reasons={
        "a": "The model does get better, on new patients. But where does its training cost "
        "start, with 11?",
        "b": "It is a mean, but of misses that change. With 11 patients there were none at all.",
        "c": "Eleven unknowns can match 11 targets, but not 300. The training cost climbs "
        "toward the cost on new patients, as the model loses the power to flatter itself.",
    },
)


@OwnSample
def sample(rng):
    patients = data.diabetes()
    rows = rng.permutation(len(patients.t))[:120]
    return data.DataSet(
        patients.X[rows], patients.t[rows], patients.names, patients.labels, patients.target_label
    )


def winners_costs(mine, chosen_on=1):
    """On the training, validation and test sets, for the candidate that one of those chooses."""
    costs = []
    for X in (mine.columns("bmi"), mine.columns("bmi", "bp", "ltg"), mine.X):
        sets = list(zip(np.split(X, 3), np.split(mine.t, 3), strict=True))
        model = linlab.fit_linear(*sets[0])
        costs.append([linlab.cost(*scored, *model) for scored in sets])
    return min(costs, key=lambda three: three[chosen_on])


my_reported_rmse = Question(
    "my_reported_rmse",
    3,
    lambda mine: np.sqrt(2 * winners_costs(mine)[2]),
    rtol=0,
    atol=0.06,
    hints=[
        "Each set has one job: one fits, one chooses, and one reports.",
        "Loop over the three tables of features, with `fit_linear` and `cost`. A cost is half "
        "the square of an RMSE.",
        "Fill in the gaps, and then pick the number to report:\n"
        'for X in (my_patients.columns("bmi"), ___, my_X):\n'
        "    w, b = fit_linear(X[:40], my_t[:40])\n"
        "    print(cost(X[___], my_t[___], w, b), np.sqrt(___))",
    ],
)


@my_reported_rmse.mistake(
    "validation-rmse",
    "That is the winner's RMSE on the validation set, which helped to choose it. Report "
    "the test set's.",
)
def _(mine):
    return np.sqrt(2 * winners_costs(mine)[1])


@my_reported_rmse.mistake("cost-not-rmse", "That is the cost J. The RMSE is the root of twice it.")
def _(mine):
    return winners_costs(mine)[2]


@my_reported_rmse.mistake(
    "half-kept", "That is the root of J, which has a half. The RMSE has none."
)
def _(mine):
    return np.sqrt(winners_costs(mine)[2])


def six_predictions(mine):
    studies = zip(np.split(mine.column("bmi"), 6), np.split(mine.t, 6), strict=True)
    return [np.polyval(np.polyfit(bmi, t, 1), 35) for bmi, t in studies]


my_variance = Question(
    "my_variance",
    2,
    lambda mine: np.var(six_predictions(mine)),
    rtol=0.005,
    atol=0.06,
    hints=[
        "Six fits give six predictions at one point. The variance is their mean squared "
        "distance from their own mean.",
        '`fit_linear` needs a table, which `my_patients.columns("bmi")` is. `range(0, 120, '
        "20)` gives where each study starts.",
        "Fill in the gaps:\n"
        'bmi, predictions = my_patients.columns("bmi"), []\n'
        "for first in range(0, 120, 20):\n"
        "    w, b = fit_linear(bmi[___], my_t[___])\n"
        "    predictions.append(___)\n"
        "print(___)",
    ],
)


@my_variance.mistake(
    "divided-by-five", "You divide by 5. This lesson divides by the number of models."
)
def _(mine):
    return np.var(six_predictions(mine), ddof=1)


@my_variance.mistake("deviation", "That is the standard deviation. The variance is its square.")
def _(mine):
    return np.std(six_predictions(mine))
