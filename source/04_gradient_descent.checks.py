"""How 04_gradient_descent is marked."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

import linlab
from linlab_grader import draws
from linlab_grader.checks import Exercise, Figure, Formula, Inputs, OwnSample, Practice, Question
from linlab_kit import data


def gradient(X, t, w, b):
    residuals = X @ w + b - t
    return X.T @ residuals / len(t), residuals.mean()


def edge_models(rng):
    return draws.models(rng, draws.EDGES)


SHAPES = "one row, one column, square and wide"

cost_gradient = Exercise(
    linlab.cost_gradient,
    hints=[
        "Find the N residuals first. Each weight's derivative is the mean of its column times "
        "the residuals, and the bias's is the mean residual.",
        "`X.T @ v` multiplies each column of X by the vector v, and adds up. `len(t)` is N.",
        "Fill in the gaps:\nresiduals = ___\ndw = ___ @ residuals / ___\ndb = ___\nreturn dw, db",
    ],
)
cost_gradient.group("everyday data", 1)(draws.models)
cost_gradient.group(SHAPES, 0.5)(edge_models)
cost_gradient.group("integers", 0.5)(draws.integer_models)


@cost_gradient.mistake(
    "sum-not-mean",
    "Both derivatives grow with the number of samples. J is a mean, so they are too.",
)
def _(X, t, w, b):
    return tuple(len(t) * part for part in gradient(X, t, w, b))


@cost_gradient.mistake("bias-summed", "dw is right, but db is a sum over the samples, not a mean.")
def _(X, t, w, b):
    return gradient(X, t, w, b)[0], np.sum(X @ w + b - t)


@cost_gradient.mistake(
    "weights-summed", "db is right, but dw is a sum over the samples, not a mean."
)
def _(X, t, w, b):
    return X.T @ (X @ w + b - t), gradient(X, t, w, b)[1]


@cost_gradient.mistake(
    "wrong-sign", "Your gradient points downhill, and should point up. The residual is y − t."
)
def _(X, t, w, b):
    return tuple(-part for part in gradient(X, t, w, b))


@cost_gradient.mistake(
    "extra-two", "Yours is twice too large. The 2 from the square cancels the half in the loss."
)
def _(X, t, w, b):
    return tuple(2 * part for part in gradient(X, t, w, b))


@cost_gradient.mistake(
    "kept-half", "Yours is half what it should be. The 2 from the square cancels the loss's half."
)
def _(X, t, w, b):
    return tuple(part / 2 for part in gradient(X, t, w, b))


@cost_gradient.mistake("missing-bias", "Your residuals are those of a model whose bias is 0.")
def _(X, t, w, b):
    return gradient(X, t, w, 0)


@cost_gradient.mistake(
    "bias-subtracted", "In your residuals the bias has the wrong sign. Are brackets missing?"
)
def _(X, t, w, b):
    return gradient(X, t, w, -b)


@cost_gradient.mistake(
    "missing-transpose", "Each derivative pairs the residuals with a column of X, and not a row."
)
def _(X, t, w, b):
    return X @ (X @ w + b - t) / len(t), np.mean(X @ w + b - t)


@cost_gradient.mistake(
    "averaged-over-features", "Your dw is one number. Average over the samples only: name the axis."
)
def _(X, t, w, b):
    return tuple(np.mean(part) for part in gradient(X, t, w, b))


@cost_gradient.mistake(
    "bias-not-averaged",
    "Your db has an entry for each sample. There is one bias, so one derivative.",
)
def _(X, t, w, b):
    return gradient(X, t, w, b)[0], X @ w + b - t


@cost_gradient.mistake(
    "divides-by-features", "You divide by D, the columns. The mean is over the N rows."
)
def _(X, t, w, b):
    return tuple(part * len(t) / len(w) for part in gradient(X, t, w, b))


@cost_gradient.mistake(
    "mean-of-sums",
    "Your dw is one number. The product has added up the samples already, so a mean of it runs "
    "over the features.",
)
def _(X, t, w, b):
    return np.mean(X.T @ (X @ w + b - t)), np.mean(X @ w + b - t)


@cost_gradient.mistake(
    "bias-not-summed", "Your db is divided by N, but has not been added up over the samples."
)
def _(X, t, w, b):
    return gradient(X, t, w, b)[0], (X @ w + b - t) / len(t)


arrow_direction = Practice(
    "arrow_direction",
    "c",
    options="abc",
    reasons={
        "a": "They would if the contours were circles. But a gradient knows only the slope "
        "where it stands, and not where the bottom is.",
        "b": "Along a contour the cost does not change at all, so that way is level.",
        "c": "That is the steepest way down. On an oval it mostly misses the centre, so one "
        "step is not enough.",
    },
)


def cubic(rng, d):
    """No difference formula is exact for it, and each derivative depends on the other entries."""
    constants = {"a": rng.uniform(0.5, 1.5, d), "c": rng.uniform(0.3, 0.8, d)}
    return Formula("np.sum(a * w**3) + (c @ w) ** 2 + np.sin(c @ w)", constants)


def point(rng, d):
    """Entries of both signs, clear of 1, where a relative step would equal the absolute one."""
    return rng.uniform(1.3, 2.8, d) * (-1) ** np.arange(d)


def with_a_tiny_entry(rng):
    """Adding h to 1e-20 and taking it off again never restores it, so a changed w always shows."""
    return cubic(rng, 3), point(rng, 3) * [1, 1e-20, 1]


def with_default_step(f, w):
    """The tolerance is far above both rounding and a one-sided difference's error at this step,
    so neither depends on the draw. The cases with larger steps tell the formulas apart."""
    return Inputs(f, w, rtol=1e-4, atol=1e-4)


def nudges(w, h):
    return h * np.eye(len(w))


numerical_gradient = Exercise(
    linlab.numerical_gradient,
    hints=[
        "Take one entry of w at a time. Make two new vectors, with that entry raised by h and "
        "lowered by h, and compare f at the two.",
        "Row j of `np.eye(len(w))` is the vector that is 1 at position j. Adding a multiple "
        "of it to w makes a new array, so w is not changed, and nothing is cut down to an "
        "integer.",
        "Fill in the gaps:\n"
        "slopes = []\n"
        "for e in np.eye(len(w)):\n"
        "    slopes.append((f(___) - f(___)) / (___))\n"
        "return np.array(slopes)",
    ],
)


# This group is first because mistakes are told apart on the first that fails. At the default step,
# all those that make the result tiny look alike.
@numerical_gradient.group("larger steps, given as h", 1)
def _(rng):
    for d, h in ((3, 0.5), (4, 0.1), (2, 2)):
        yield cubic(rng, d), point(rng, d), h
    yield *with_a_tiny_entry(rng), 0.3


@numerical_gradient.group("the default step", 0.5)
def _(rng):
    yield from (with_default_step(cubic(rng, d), point(rng, d)) for d in (5, 2))
    yield with_default_step(*with_a_tiny_entry(rng))


@numerical_gradient.group("one entry, zeros, and very large and small scales", 0.5)
def _(rng):
    yield cubic(rng, 1), point(rng, 1), 0.3
    yield cubic(rng, 3), point(rng, 3) * [0, 1e-20, 1], 0.3
    yield Formula("np.sum(np.sin(w))"), 1000 * point(rng, 2), 0.7
    # This one bends within the default step, so any other default shows.
    yield Formula("np.sum(np.sin(5e5 * w))"), 1e-7 * point(rng, 2)


@numerical_gradient.group("integers", 1)
def _(rng):
    w = rng.permutation([-3, 2, 1, 4])
    yield with_default_step(cubic(rng, 4), w)
    yield cubic(rng, 3), w[:3], 0.25
    yield cubic(rng, 2), w[:2], 1


@numerical_gradient.mistake(
    "forward-difference", "You nudge only upward. A central difference looks both ways."
)
def _(f, w, h=1e-6):
    return np.array([(f(w + e) - f(w)) / h for e in nudges(w, h)])


@numerical_gradient.mistake(
    "backward-difference", "You nudge only downward. A central difference looks both ways."
)
def _(f, w, h=1e-6):
    return np.array([(f(w) - f(w - e)) / h for e in nudges(w, h)])


@numerical_gradient.mistake(
    "missing-two", "Yours is twice too large. How far apart are the two points that you compare?"
)
def _(f, w, h=1e-6):
    return np.array([(f(w + e) - f(w - e)) / h for e in nudges(w, h)])


@numerical_gradient.mistake(
    "times-h", "`/ 2 * h` halves and then multiplies by h. To divide by both, use brackets."
)
def _(f, w, h=1e-6):
    return np.array([(f(w + e) - f(w - e)) / 2 * h for e in nudges(w, h)])


@numerical_gradient.mistake(
    "all-nudged-at-once",
    "You nudge all the entries together, and get one number. Nudge one at a time.",
)
def _(f, w, h=1e-6):
    return (f(w + h) - f(w - h)) / (2 * h)


@numerical_gradient.mistake(
    "second-point-not-moved",
    "One of your two points is w itself. After a nudge up by h, a nudge down by h only gets back.",
)
def _(f, w, h=1e-6):
    return np.array([(f(w + e) - f(w)) / (2 * h) for e in nudges(w, h)])


@numerical_gradient.mistake(
    "step-ignored", "Your result does not change with h. Use the step that you are given."
)
def _(f, w, h=1e-6):
    return np.array([(f(w + e) - f(w - e)) / 2e-6 for e in nudges(w, 1e-6)])


@numerical_gradient.mistake(
    "relative-step", "Your nudge grows with the entry. Move every entry by exactly h."
)
def _(f, w, h=1e-6):
    return np.array([(f(w + e) - f(w - e)) / (2 * e.sum()) for e in nudges(w, h) * abs(w).clip(1)])


INTEGER_COPY = "An array made like w, or copied from it, has w's type."


@numerical_gradient.mistake(
    "integer-nudge", f"When w holds integers, your nudge is cut down to nothing. {INTEGER_COPY}"
)
def _(f, w, h=1e-6):
    return np.array([(f(w + e) - f(w - e)) / (2 * h) for e in nudges(w, h).astype(w.dtype)])


@numerical_gradient.mistake(
    "integer-points",
    f"When w holds integers, your nudged points lose their fractions. {INTEGER_COPY}",
)
def _(f, w, h=1e-6):
    def stored(v):
        return f(v.astype(w.dtype))

    return np.array([(stored(w + e) - stored(w - e)) / (2 * h) for e in nudges(w, h)])


@numerical_gradient.mistake(
    "integer-points-and-result",
    f"When w holds integers, your nudged points and result lose their fractions. {INTEGER_COPY}",
)
def _(f, w, h=1e-6):
    def stored(v):
        return f(v.astype(w.dtype))

    slopes = [(stored(w + e) - stored(w - e)) / (2 * h) for e in nudges(w, h)]
    return np.array(slopes).astype(w.dtype)


@numerical_gradient.mistake(
    "same-point-twice",
    "Every derivative comes out as 0. Do your two points really differ? `a = b` does not copy an "
    "array: it gives it a second name.",
)
def _(f, w, h=1e-6):
    return np.zeros(len(w))


@numerical_gradient.mistake(
    "not-divided", "That is the change in f. A slope is the change for each unit of nudge."
)
def _(f, w, h=1e-6):
    return np.array([f(w + e) - f(w - e) for e in nudges(w, h)])


@numerical_gradient.mistake(
    "nudged-by-one", "You divide by 2h, but move each entry by 1. The nudge should be h."
)
def _(f, w, h=1e-6):
    return np.array([(f(w + e) - f(w - e)) / (2 * h) for e in nudges(w, 1)])


@numerical_gradient.mistake(
    "nudges-pile-up",
    "Your first derivative is right, but each later one nudges the earlier entries too. Start "
    "each nudge afresh.",
)
def _(f, w, h=1e-6):
    return np.array([(f(w + e) - f(w - e)) / (2 * h) for e in nudges(w, h).cumsum(axis=0)])


@numerical_gradient.mistake(
    "not-put-back",
    "Each entry is left h too low, so the later derivatives are taken at the wrong point.",
)
def _(f, w, h=1e-6):
    points = w - np.tri(len(w), k=-1) * h
    pairs = zip(points, nudges(w, h), strict=True)
    return np.array([(f(v + e) - f(v - e)) / (2 * h) for v, e in pairs])


tiny_nudge = Practice(
    "tiny_nudge",
    "b",
    options="abc",
    reasons={
        "a": "On paper it does. But a float keeps about 16 digits: how many of them differ "
        "between two values of f that are so close?",
        "b": "At first the error from the curve's bending shrinks. Then the two values of f "
        "share nearly all their digits, and their rounding error is divided by a tiny "
        "h.",
        "c": "The rounding error in f is about that size. But the formula then divides it by 2h.",
    },
)


def with_rates(models):
    return lambda rng: ((*model, rng.uniform(0.03, 0.3)) for model in models(rng))


gradient_step = Exercise(
    linlab.gradient_step,
    hints=[
        "Find both derivatives once, at the point that you are given. Then move each "
        "parameter against its own derivative.",
        "`cost_gradient` returns two things. `w - something` makes a new array, while `w -= "
        "something` would change the caller's.",
        "Fill in the gaps:\ndw, db = cost_gradient(___)\nreturn w - ___, b - ___",
    ],
)
gradient_step.group("everyday data", 1)(with_rates(draws.models))
gradient_step.group(SHAPES, 0.5)(with_rates(edge_models))
gradient_step.group("integers", 0.5)(with_rates(draws.integer_models))


def step(X, t, w, b, alpha):
    dw, db = gradient(X, t, w, b)
    return w - alpha * dw, b - alpha * db


def step_weights_first(X, t, w, b, alpha):
    w = step(X, t, w, b, alpha)[0]
    return w, step(X, t, w, b, alpha)[1]


SAME_POINT = "Take both derivatives before anything moves."

gradient_step.mistake("bias-from-new-weights", f"b's step uses the new w. {SAME_POINT}")(
    step_weights_first
)


@gradient_step.mistake("weights-from-new-bias", f"w's step uses the new b. {SAME_POINT}")
def _(X, t, w, b, alpha):
    b = step(X, t, w, b, alpha)[1]
    return step(X, t, w, b, alpha)[0], b


@gradient_step.mistake("uphill", "Your step goes uphill. Which way does the gradient point?")
def _(X, t, w, b, alpha):
    return step(X, t, w, b, -alpha)


@gradient_step.mistake("bias-uphill", "w moves the right way, but b goes uphill.")
def _(X, t, w, b, alpha):
    return step(X, t, w, b, alpha)[0], step(X, t, w, b, -alpha)[1]


@gradient_step.mistake("bias-not-moved", "b comes back unchanged. It is a parameter too.")
def _(X, t, w, b, alpha):
    return step(X, t, w, b, alpha)[0], b


@gradient_step.mistake("missing-rate", "You step by the whole gradient. Where does alpha go?")
def _(X, t, w, b, alpha):
    return step(X, t, w, b, 1)


@gradient_step.mistake("bias-without-rate", "b steps by its whole derivative. It needs alpha too.")
def _(X, t, w, b, alpha):
    return step(X, t, w, b, alpha)[0], step(X, t, w, b, 1)[1]


@gradient_step.mistake(
    "sum-not-mean", "Your step is N times too long. The gradient is a mean over the samples."
)
def _(X, t, w, b, alpha):
    return step(X, t, w, b, alpha * len(t))


@gradient_step.mistake(
    "divided-twice", "Your step is N times too short. The gradient has been divided by N already."
)
def _(X, t, w, b, alpha):
    return step(X, t, w, b, alpha / len(t))


@gradient_step.mistake("extra-two", "Your step is twice too long. J's gradient has no 2 in it.")
def _(X, t, w, b, alpha):
    return step(X, t, w, b, 2 * alpha)


@gradient_step.mistake(
    "only-the-change", "That is how far to move. Return the point where the step ends."
)
def _(X, t, w, b, alpha):
    return tuple(-alpha * part for part in gradient(X, t, w, b))


@gradient_step.mistake("missing-bias", "Your gradient is that of a model whose bias is 0.")
def _(X, t, w, b, alpha):
    dw, db = gradient(X, t, w, 0)
    return w - alpha * dw, b - alpha * db


shorter_steps = Practice(
    "shorter_steps",
    "a",
    options="abc",
    reasons={
        "a": "A step is the learning rate times the gradient, and the gradient shrinks to "
        "zero at the bottom. Descent slows down by itself.",
        "b": "Some methods do lower it, but here it is the same at every step. What else is "
        "in a step?",
        "c": "Your `gradient_step` does not know how many came before. It sees only the "
        "slope where it stands.",
    },
)


large_rate = Practice(
    "large_rate",
    "c",
    options="abc",
    reasons={
        "a": "A step points downhill where it starts. A long one can cross the valley and "
        "climb the other side.",
        "b": "Convexity rules out false bottoms. It does not stop a step from landing higher "
        "up than it began.",
        "c": "Once a step lands higher on the far side, the slope there is steeper, so the "
        "next step is longer still.",
    },
)


def rate_limit(X):
    """Descent with a bias diverges above this learning rate."""
    return 2 * len(X) / np.linalg.norm(np.column_stack([np.ones(len(X)), X]), 2) ** 2


def run(rng, X, t, steps):
    """Slow enough to be still moving at the end of a short run."""
    return X, t, rng.uniform(0.1, 0.2) * rate_limit(X), steps


def runs(rng, shapes, lengths):
    for (n, d), steps in zip(shapes, lengths, strict=True):
        yield run(rng, draws.floats(rng, n, d), draws.floats(rng, n) + 2, steps)


gradient_descent = Exercise(
    linlab.gradient_descent,
    hints=[
        "Keep a list of costs that starts with the cost at zero. Each turn of a loop takes "
        "one step, and then records the new cost.",
        "`np.zeros(X.shape[1])` is one zero for each feature. `gradient_step` returns new "
        "values, which you must keep for the next turn.",
        "Fill in the gaps:\n"
        "w, b = ___, 0.0\n"
        "costs = [___]\n"
        "for _ in range(steps):\n"
        "    w, b = ___\n"
        "    costs.append(___)\n"
        "return w, b, np.array(costs)",
    ],
)
gradient_descent.group("everyday data", 1)(lambda rng: runs(rng, draws.EVERYDAY, (4, 12, 7)))


@gradient_descent.group(f"integers; {SHAPES}", 0.5)
def _(rng):
    yield from runs(rng, draws.EDGES, (3, 2, 4, 3))
    yield run(rng, draws.integers(rng, 7, 3), draws.integers(rng, 7) + 7, 5)
    yield run(rng, draws.integers(rng, 9, 2), draws.floats(rng, 9), 3)


@gradient_descent.group("no steps, one step, and steps after the cost has settled", 1)
def _(rng):
    yield from runs(rng, [(5, 3), (7, 2)], (0, 1))
    # The bowl is nearly round, so this run has settled to the last digit by half-way.
    X = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1], [0, 0]]) + rng.uniform(-0.1, 0.1, (5, 2))
    yield X, draws.floats(rng, 5), rng.uniform(0.9, 1), 60
    yield X, np.zeros(5), 0.1, 3


@gradient_descent.group("runs that diverge", 0.5)
def _(rng):
    X, t = draws.floats(rng, 7, 2) + 2, draws.floats(rng, 7) + 5
    yield X, t, 1.5 * rate_limit(X), 6
    yield X, t, 500 * rate_limit(X), 25  # the cost reaches about 1e150
    # The first step overflows outright, so no order of arithmetic can put that off by a step.
    yield 100 * abs(X), 100 * abs(t), 1e308, 3


def cost(X, t, w, b):
    return np.mean((X @ w + b - t) ** 2) / 2


def descend(X, t, alpha, steps, move=step, score=cost):
    w, b = np.zeros(X.shape[1]), 0.0
    costs = [score(X, t, w, b)]
    for _ in range(steps):
        w, b = move(X, t, w, b, alpha)
        costs.append(score(X, t, w, b))
    return w, b, np.array(costs)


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


@gradient_descent.mistake(
    "extra-step", "You take one step more than `steps`, and record its cost. Count the turns."
)
def _(X, t, alpha, steps):
    return descend(X, t, alpha, steps + 1)


@gradient_descent.mistake(
    "one-step-too-few", "You stop one step short. Count the turns of your loop."
)
def _(X, t, alpha, steps):
    return descend(X, t, alpha, steps - 1)


@gradient_descent.mistake("starts-from-ones", "Your weights start at 1. They should start at 0.")
def _(X, t, alpha, steps):
    w, b, costs = descend(X, t - X.sum(axis=1), alpha, steps)
    return w + 1, b, costs


@gradient_descent.mistake(
    "costs-lag", "The first cost appears twice, and the last is missing. Score after each step."
)
def _(X, t, alpha, steps):
    w, b, costs = descend(X, t, alpha, steps)
    return w, b, np.append(costs[0], costs[:-1])


@gradient_descent.mistake(
    "costs-missing-half", "w and b are right, but every cost is twice too large. J carries a half."
)
def _(X, t, alpha, steps):
    return descend(X, t, alpha, steps, score=lambda *model: 2 * cost(*model))


@gradient_descent.mistake(
    "bias-not-moved", "b stays at 0 for the whole run. It must be updated too."
)
def _(X, t, alpha, steps):
    return descend(X, t, alpha, steps, move=lambda *args: (step(*args)[0], 0.0))


@gradient_descent.mistake("bias-from-new-weights", f"b's step uses the new w. {SAME_POINT}")
def _(X, t, alpha, steps):
    return descend(X, t, alpha, steps, move=step_weights_first)


@gradient_descent.mistake("uphill", "Your steps go uphill. Which way does the gradient point?")
def _(X, t, alpha, steps):
    return descend(X, t, -alpha, steps)


@gradient_descent.mistake(
    "sum-not-mean", "Your steps are N times too long. The gradient is a mean over the samples."
)
def _(X, t, alpha, steps):
    return descend(X, t, alpha * len(t), steps)


@gradient_descent.mistake(
    "never-moves", "w and b stay at zero. A step returns new values: keep them for the next one."
)
def _(X, t, alpha, steps):
    return descend(X, t, 0, steps)


@gradient_descent.mistake(
    "only-last-cost", "You return only the final cost. Keep the cost of every step, in order."
)
def _(X, t, alpha, steps):
    w, b, costs = descend(X, t, alpha, steps)
    return w, b, costs[-1]


@gradient_descent.mistake(
    "returns-after-one-step", "You stop after the first step. Check how far `return` is indented."
)
def _(X, t, alpha, steps):
    return descend(X, t, alpha, 1)


@gradient_descent.mistake(
    "first-cost-zero",
    "Your first cost is 0. The parameters start at zero, but their cost does not.",
)
def _(X, t, alpha, steps):
    w, b, costs = descend(X, t, alpha, steps)
    return w, b, np.append(0, costs[1:])


@gradient_descent.mistake(
    "last-cost-zero", "Your last cost is still 0. The model that you return needs scoring too."
)
def _(X, t, alpha, steps):
    w, b, costs = descend(X, t, alpha, steps)
    return w, b, np.append(costs[:-1], 0)


@gradient_descent.mistake(
    "stops-on-overflow", "You stop when the cost overflows. Take every step, whatever happens."
)
def _(X, t, alpha, steps):
    costs = descend(X, t, alpha, steps)[2]
    return descend(X, t, alpha, min(steps, np.isfinite(costs).sum()))


plot_excess = Figure(
    "plot_excess",
    hints=[
        "Subtract first, and then plot. Let the axis take the logarithm, so that its labels "
        "still show costs.",
        "Given one array, `plt.plot` draws it against 0, 1, 2 and so on. You also need "
        "`plt.yscale`, `plt.xlabel` and `plt.ylabel`.",
        'Fill in the gaps:\nplt.plot(___)\nplt.yscale(___)\nplt.xlabel("___")\nplt.ylabel("___")',
    ],
)


@plot_excess.group("training curves", 1)
def _(rng):
    for steps in (np.arange(13), np.arange(21)):
        least = rng.uniform(20, 50)
        yield (
            least + 900 * rng.uniform(0.2, 0.4) ** steps + 9 * rng.uniform(0.7, 0.9) ** steps,
            least,
        )


@plot_excess.mistake(
    "least-not-subtracted",
    "Those are the costs themselves, which level off at the least. Subtract it first.",
)
def _(costs, least):
    plt.semilogy(costs)


@plot_excess.mistake(
    "steps-from-one", "Your line is one step too far right. The first cost belongs to step 0."
)
def _(costs, least):
    plt.semilogy(np.arange(1, len(costs) + 1), costs - least)


@plot_excess.mistake(
    "logarithm-taken",
    "You plot the logarithms on a plain axis. Plot the excess itself, and make the axis "
    "logarithmic.",
)
def _(costs, least):
    plt.plot(np.log(costs - least))


@plot_excess.mistake(
    "common-logarithm-taken",
    "You plot the logarithms on a plain axis. Plot the excess itself, and make the axis "
    "logarithmic.",
)
def _(costs, least):
    plt.plot(np.log10(costs - least))


@plot_excess.mistake(
    "last-cost-subtracted",
    "You subtract the run's own last cost, which makes any run look finished. Subtract `least`.",
)
def _(costs, least):
    plt.semilogy(costs - costs[-1])


more_features = Practice(
    "more_features",
    "b",
    options="abc",
    reasons={
        "a": "That is so for a step. But the direct solution pairs every feature with every other.",
        "b": "A step has one factor of D, and the direct solution's two parts have two and "
        "three. Measured times grow less at first, since small problems are mostly "
        "overhead.",
        "c": "The 2 and the 3 are powers. What is the square of 10D?",
    },
)


more_steps = Practice(
    "more_steps",
    "a",
    options="abc",
    reasons={
        "a": "It settles at a = 4.06 and k = 0.503, which fit these readings better than the "
        "true values do. Only more or better readings would help.",
        "b": "It would reach the bottom of this cost. But the cost is made from noisy "
        "readings: must its bottom be at the true values?",
        "c": "Its error is far too small to matter here. An exact gradient would end in the "
        "same place.",
    },
)


drug_gradient = Exercise(
    "drug_gradient",
    hints=[
        "Each derivative is the mean of the residual times the rate at which the prediction "
        "moves with that parameter. Work out both rates on paper.",
        "Try `numerical_gradient(drug_cost, np.array([3.0, 0.8]))`. The derivative of exp(u) "
        "is exp(u) times the derivative of u. Here u is −kx, and it is k that moves.",
        "Fill in the gaps:\n"
        "decay = np.exp(-k * x)\n"
        "residuals = a * decay - t\n"
        "rate_with_a, rate_with_k = ___, ___\n"
        "return np.mean(residuals * rate_with_a), np.mean(residuals * rate_with_k)",
    ],
)


@drug_gradient.group("everyday data", 1, rtol=1e-5, atol=1e-7)
def _(rng):
    for n in (5, 11, 23):
        x = rng.uniform(0.2, 6, n)
        yield x, rng.uniform(0, 1, n), rng.uniform(3, 5), rng.uniform(0.2, 0.4)


@drug_gradient.group("integers, one reading, and parameters of zero", 1, rtol=1e-5, atol=1e-7)
def _(rng):
    x, t = rng.permutation(7), rng.integers(0, 5, 7)
    yield x, t, int(rng.integers(2, 6)), 1
    yield x, t, 0.0, rng.uniform(0.2, 0.6)
    yield x, t, rng.uniform(3, 5), 0.0
    yield rng.uniform(2, 3, 1), rng.uniform(0, 1, 1), rng.uniform(3, 5), rng.uniform(0.2, 0.4)


@drug_gradient.mistake(
    "not-mended", "The slip is still there, in dk. What is the derivative of −kx with respect to k?"
)
def _(x, t, a, k):
    decay = np.exp(-k * x)
    residuals = a * decay - t
    return np.mean(residuals * decay), np.mean(residuals * -a * decay)


@drug_gradient.mistake(
    "by-time",
    "The factor −k comes from differentiating with respect to x. Here it is k that moves.",
)
def _(x, t, a, k):
    decay = np.exp(-k * x)
    residuals = a * decay - t
    return np.mean(residuals * decay), np.mean(residuals * -a * k * decay)


@drug_gradient.mistake(
    "sign-lost",
    "dk has the right size but the wrong sign. A larger k makes every prediction smaller.",
)
def _(x, t, a, k):
    decay = np.exp(-k * x)
    residuals = a * decay - t
    return np.mean(residuals * decay), np.mean(residuals * a * x * decay)


@drug_gradient.mistake(
    "height-lost", "dk has lost its factor a. The prediction is a times the exponential."
)
def _(x, t, a, k):
    decay = np.exp(-k * x)
    residuals = a * decay - t
    return np.mean(residuals * decay), np.mean(residuals * -x * decay)


@drug_gradient.mistake(
    "exponential-lost", "dk has lost the exponential. It is still there after differentiating."
)
def _(x, t, a, k):
    decay = np.exp(-k * x)
    residuals = a * decay - t
    return np.mean(residuals * decay), np.mean(residuals * -a * x)


@OwnSample
def sample(rng):
    everyone = data.diabetes()
    rows = rng.permutation(len(everyone.t))[:40]
    return replace(everyone, X=everyone.X[rows], t=everyone.t[rows])


def rescaled(patients):
    return (patients.columns("bmi") - 22) / 5


def change_at(x, patients):
    w, b = step(rescaled(patients), patients.t, np.array([51.0]), 107, 0.5)
    return (w[0] - 51) * x + b - 107


one_step_change = Question(
    "one_step_change",
    2,
    lambda patients: change_at(2, patients),
    rtol=0,
    atol=0.16,
    hints=[
        "The step moves both w and b. Everything that goes into this model must be rescaled "
        "first, and that includes the BMI of 32.",
        '`gradient_step` needs X of shape (N, 1), which `my_patients.columns("bmi")` has, and '
        "w of shape (1,).",
        "Fill in the gaps:\n"
        'my_X = (my_patients.columns("bmi") - ___) / ___\n'
        "new_w, new_b = gradient_step(my_X, my_patients.t, np.array([___]), ___, ___)\n"
        "one_step_change = (new_w[0] * ___ + new_b) - (___)",
    ],
)


@one_step_change.mistake(
    "patient-not-rescaled", "You put 32 into a model that expects a rescaled BMI."
)
def _(patients):
    return change_at(32, patients)


@one_step_change.mistake(
    "other-sign", "The size is right. Take the old prediction from the new one."
)
def _(patients):
    return -change_at(2, patients)


@one_step_change.mistake(
    "bias-left-out", "That is the change from the weight alone. The step moves the bias too."
)
def _(patients):
    return change_at(2, patients) - change_at(0, patients)


@one_step_change.mistake(
    "new-prediction", "That is the new prediction. By how much does it differ from the old one?"
)
def _(patients):
    return 2 * 51 + 107 + change_at(2, patients)


def steps_until_within(margin, patients):
    X, t = rescaled(patients), patients.t
    enough = margin * cost(X, t, *linlab.fit_linear(X, t))
    w, b, steps = np.zeros(1), 0.0, 0
    while cost(X, t, w, b) > enough:
        (w, b), steps = step(X, t, w, b, 0.01), steps + 1
    return steps


steps_needed = Question(
    "steps_needed",
    3,
    lambda patients: steps_until_within(1.01, patients),
    rtol=0.005,
    atol=1,
    hints=[
        "You need the least cost first. A run that only looks flat will not give it: make "
        "sure that a far longer run gets no lower.",
        "Entry s of `costs` is the cost after s steps. For an array of True and False, "
        "`np.argmax` gives the position of the first True, or 0 if there is none.",
        "Fill in the gaps:\n"
        'my_X = (my_patients.columns("bmi") - 22) / 5\n'
        "my_costs = np.array(gradient_descent(my_X, my_patients.t, ___, 5000)[2])\n"
        "steps_needed = np.argmax(my_costs <= ___)",
    ],
)


@steps_needed.mistake(
    "never-reached",
    "`np.argmax` gives 0 when nothing is True. Run for longer, and compare with the least "
    "cost on your own patients.",
)
def _(patients):
    return 0


@steps_needed.mistake(
    "ten-percent", "That is for 10% above the least. One per cent above is 1.01 times it."
)
def _(patients):
    return steps_until_within(1.1, patients)


@steps_needed.mistake("all-patients", "That is for all 442 patients. Use `my_patients`.")
def _(patients):
    return steps_until_within(1.01, data.diabetes())
