"""How each exercise of the logistic regression lesson is marked. Its seeds are simulated."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from linlab_grader.checks import (
    Class,
    Exercise,
    Figure,
    Inputs,
    Lesson,
    OwnSample,
    Practice,
    Question,
    Value,
    lesson_file,
)

lesson = Lesson(packages=["scipy.special"])
table = pd.read_csv(lesson_file("simulated_seeds.csv"))


def other_seeds(rng):
    """120 seeds in any order, of which ten have no water recorded."""
    missing = table[table["water"].isna()].sample(10, random_state=rng)
    complete = table.dropna().sample(110, random_state=rng)
    return pd.concat([missing, complete]).sample(frac=1, random_state=rng, ignore_index=True)


by_soil = Value(
    "by_soil",
    given="seeds",
    hints=["The mean of ones and zeros is the share of ones.", "See `groupby` and `agg`."],
)


@by_soil.group("other seeds", 1)
def _(rng):
    yield from (other_seeds(rng) for _ in range(2))


@by_soil.mistake("drops-seeds", "A seed whose water is missing was still sown.")
def _(seeds):
    return seeds.dropna().groupby("soil")["sprouted"].agg(sown="size", rate="mean")


sigmoid = Exercise("sigmoid", hints=["`np.exp` works on a number and on a whole array."])


@sigmoid.group("everyday scores", 1)
def _(rng):
    yield from (rng.normal(size=6), rng.normal(size=(2, 3)), rng.normal())


@sigmoid.group("scores far from zero", 1)
def _(rng):
    yield np.array([-800, 800]) + rng.normal(size=2)


@sigmoid.mistake("mirrored", "Yours falls as the score rises. Look at the sign in the exponent.")
def _(z):
    return 1 / (1 + np.exp(z))


@sigmoid.mistake("overflows", "For a large score, yours divides infinity by infinity.")
def _(z):
    return np.exp(z) / (1 + np.exp(z))


steepest = Practice(
    "steepest",
    "a",
    options="abc",
    reasons={
        "a": "The sigmoid is steepest where the probability is one half.",
        "b": "At 4 the probability is already 0.98. How much room is left?",
        "c": "That holds for a line. Compare `sigmoid(1) - sigmoid(0)` with the same from 4.",
    },
)

log_loss = Exercise("log_loss", hints=["Compute the array of losses, and then look at `reduce`."])


@log_loss.group("the mean", 1)
def _(rng):
    yield from ((rng.uniform(0.05, 0.95, n), rng.permutation(n) % 2) for n in (5, 12))


@log_loss.group("the sum, and each loss", 1)
def _(rng):
    for reduce in ("sum", "none"):
        p, t = rng.uniform(0.05, 0.95, 7), rng.permutation(7) % 2
        yield Inputs(p, t, keywords={"reduce": reduce})


@log_loss.mistake("only-the-ones", "A seed that did not sprout has a loss too.")
def _(p, t, reduce="mean"):
    losses = -t * np.log(p)
    return {"mean": losses.mean(), "sum": losses.sum(), "none": losses}[reduce]


Classifier = Class(
    "Classifier",
    hints=[
        "Set `self.w` and `self.b` to zero in `fit`, and then loop `self.steps` times.",
        "Both updates use the same errors, `p - t`.",
        "Fill in the gaps:\nerror = sigmoid(___) - t\nself.w = self.w - self.rate * ___",
    ],
)


def labelled(rng, n, d):
    X = rng.normal(size=(n, d))
    return X, (X.sum(axis=1) + rng.normal(size=n) > -0.5).astype(int)


@Classifier.group("fit", 2)
def _(rng):
    used_before = Classifier.new(steps=3).do("fit", *labelled(rng, 9, 2))
    for model in (Classifier.new(rate=0.3, steps=5), used_before):
        yield model.do("fit", *labelled(rng, 20, 2)).read("w").read("b")


@Classifier.group("predict", 1)
def _(rng):
    X = rng.normal(size=(200, 2))
    fitted = Classifier.new(steps=20).do("fit", *labelled(rng, 30, 2))
    yield fitted.call("predict", X).call("predict", X, threshold=0.8)


@Classifier.mistake("score-not-probability", "Compare the probability with the threshold.")
class _(Classifier.reference):
    def predict(self, X, threshold=0.5):
        return (X @ self.w + self.b > threshold).astype(int)


def has_score_zero(yours, right, w, b):
    if np.shape(yours) != w.shape:
        return "A point has one entry for each weight."
    return abs(np.dot(yours, w) + b) < 1e-6 or "At your point the probability is not one half."


on_boundary = Exercise("on_boundary", hints=["Which score has the probability one half?"])


@on_boundary.group("any weights", 1, rule=has_score_zero)
def _(rng):
    for used in ([1, 1, 1], [0, 1], [1, 0]):
        yield rng.uniform(0.5, 2, len(used)) * used, rng.uniform(1, 3)


@on_boundary.mistake("score-of-one-half", "The probability is one half where the score is zero.")
def _(w, b):
    return (0.5 - b) * w / (w @ w)


odds_ratio = Value(
    "odds_ratio",
    given="seeds",
    hints=["The score is the logarithm of the odds.", "See `dropna`, and the model's `coef_`."],
)


@odds_ratio.group("other seeds", 1, rtol=1e-3)
def _(rng):
    yield from (other_seeds(rng) for _ in range(2))


@odds_ratio.mistake("log-odds", "That is what a degree adds to the logarithm of the odds.")
def _(seeds):
    seeds = seeds.dropna()
    return LogisticRegression().fit(seeds[["warmth", "water"]], seeds["sprouted"]).coef_[0, 0]


plot_fit = Figure("plot_fit", hints=["`np.linspace` gives the warmths for a smooth curve."])


@plot_fit.group("other seeds", 1)
def _(rng):
    yield other_seeds(rng), rng.uniform(0.3, 0.4), rng.uniform(-6, -4)


@plot_fit.mistake("draws-the-score", "Your line is the score. Turn it into a probability.")
def _(seeds, w, b):
    warmth = np.sort(seeds["warmth"])
    plt.scatter(seeds["warmth"], seeds["sprouted"])
    plt.plot(warmth, w * warmth + b)
    plt.xlabel("warmth")
    plt.ylabel("sprouted")


can_rise = Question(
    "can_rise",
    1,
    ["b", "d"],
    options="abcd",
    reasons={
        "a": "A seed that is over 0.8 was already over 0.5.",
        "c": "The log loss is computed from the probabilities, with no threshold.",
    },
)


@OwnSample
def sample(rng):
    return table.sample(80, random_state=rng)


tray_odds = Question("tray_odds", 1, lambda tray: sum(tray.sprouted) / sum(1 - tray.sprouted))


@tray_odds.mistake("probability", "That is the probability p. The odds are p / (1 - p).")
def _(tray):
    return tray["sprouted"].mean()
