"""Other answers to the lesson's exercises, and the numbers in its prose."""

import numpy as np
from course_tools import exercises, prose, solved

import linlab
from linlab_kit import data
from linlab_kit.figures.linear_model import best_of_many_lines
from linlab_kit.samples import sample_for

LESSON = "01_linear_model"


def labelled(drawing):
    return f"def plot_residuals(y, t):\n {drawing}\n plt.xlabel('y')\n plt.ylabel('y - t')"


def search(start="np.inf", slopes="ws", biases="bs", error="mae(w * x + b, t)"):
    return f"""
        def fit_absolute(x, t, ws, bs):
            least, best = {start}, [0, 0]
            for b in {biases}:
                for w in {slopes}:
                    if {error} <= least:
                        least, best = {error}, [w, b]
            return best
        """


RIGHT = {
    "plot_residuals": [
        labelled("plt.plot(y, y - t, 'k.'); plt.axhline(0); plt.show()"),
        labelled("[plt.scatter(a, a - b) for a, b in zip(y, t)]; plt.title('Misses')"),
        """
        def plot_residuals(y, t):
            figure, axes = plt.subplots()
            axes.scatter(y, -(t - y), alpha=0.5)
            axes.plot([y.min(), y.max()], [0, 0], "--")
            axes.set(xlabel="predicted", ylabel="miss")
            return figure
        """,
    ],
    "mae": [
        "lambda y, t: np.linalg.norm(y - t, 1) / len(t)",
        "lambda y, t: sum(abs(a - b) for a, b in zip(y, t)) / len(y)",
        "lambda y, t: np.sqrt(2 * squared_error(y, t)).mean()",
    ],
    "fit_absolute": [
        search(start="1e9", error="sum(abs(t - w * x - b))"),
        "lambda x, t, ws, bs: min((mae(w * x + b, t), w, b) for w in ws for b in bs)[1:]",
        """
        def fit_absolute(x, t, ws, bs):
            W, B = (grid.ravel() for grid in np.meshgrid(ws, bs))
            best = abs(np.outer(x, W) + B - t[:, None]).mean(axis=0).argmin()
            return np.array([W[best], B[best]])
        """,
    ],
    "predict": [
        "lambda X, w, b: [sum(x * v for x, v in zip(row, w)) + b for row in X]",
        "lambda X, w, b: np.c_[np.ones(len(X)), X] @ np.r_[b, w]",
        "lambda A, v, c: np.einsum('nd,d->n', A, v) + c",
    ],
    "add_bias_column": [
        "lambda X: np.insert(X, 0, 1, axis=1)",
        "lambda X: [[1, *row] for row in X]",
        "lambda X: np.pad(X, ((0, 0), (1, 0)), constant_values=1)",
    ],
    "squared_error": [
        "lambda y, t: 0.5 * np.square(t - y)",
        "lambda y, t: [(a - b) * (a - b) / 2 for a, b in zip(y, t)]",
        "lambda y, t: (y * y + t * t) / 2 - y * t",
    ],
    "absolute_error": [
        "lambda y, t: np.maximum(y - t, t - y)",
        "lambda y, t: np.sqrt((y - t) ** 2)",
        "lambda y, t: tuple(abs(a - b) for a, b in zip(y, t))",
    ],
    "cost": [
        "lambda X, t, w, b: np.linalg.norm(X @ w + b - t) ** 2 / (2 * len(X))",
        "lambda X, t, w, b: float(sum((x @ w + b - u) ** 2 for x, u in zip(X, t))) / len(t) / 2",
        "lambda X, t, w, b: np.array(rmse(predict(X, w, b), t) ** 2 / 2)",
    ],
    "rmse": [
        "lambda y, t: np.linalg.norm(y - t) / len(y) ** 0.5",
        "lambda y, t: (2 * squared_error(y, t).mean()) ** 0.5",
        "lambda y, t: __import__('math').dist(y, t) / np.sqrt(t.size)",
    ],
    "r_squared": [
        "lambda y, t: 1 - np.sum((y - t) ** 2) / (np.sum((t - t.mean()) ** 2) + 1e-12)",
        "lambda y, t: 1 - rmse(y, t) ** 2 / np.var(t)",
        "lambda y, t: 1 - (y - t) @ (y - t) / (t @ t - t.sum() ** 2 / len(t))",
        "lambda y, t: 1 - sum(squared_error(y, t)) / sum(squared_error(t.mean() + 0 * t, t))",
    ],
}

WRONG = {
    "plot_residuals": [
        "lambda y, t: plt.scatter(y, y - t)",
        labelled("plt.scatter(y - t, y)"),
        labelled("plt.scatter(np.sort(y), y - t)"),
    ],
    "mae": ["lambda y, t: abs(abs(y) - abs(t)).mean()", "lambda y, t: sum(abs(y - t)) // len(t)"],
    "fit_absolute": [
        search(start="1000"),
        search(slopes="ws[1:]"),
        search(biases="bs[:-1]"),
        search(biases="bs[:len(ws)]"),
        search(error="abs(np.mean(w * x + b - t))"),
        search(error="np.median(abs(w * x + b - t))"),
    ],
    "predict": [
        "lambda X, w, b: np.squeeze(X @ w + b)",
        "lambda X, w, b: (w @ X if X.shape[0] == len(w) else X @ w) + b",
        "def predict(X, w, b):\n y = X @ w\n y += b\n return y",
    ],
    "add_bias_column": [
        "lambda X: X if (X[:, 0] == 1).all() else np.c_[np.ones(len(X)), X]",
        "lambda X: np.c_[np.ones(max(X.shape)), X]",
    ],
    "squared_error": [
        "def squared_error(y, t):\n r = (y - t) ** 2\n r /= 2\n return r",
        "def squared_error(y, t):\n y -= t\n return y**2 / 2",
        "lambda y, t: ((y - t) ** 2 / 2).astype(t.dtype)",
    ],
    "absolute_error": [
        "lambda y, t: abs(abs(y) - abs(t))",
        "lambda y, t: np.abs(np.abs(y) - np.abs(t))",
        "lambda y, t: np.abs(y - t).astype(y.dtype)",
    ],
    "cost": [
        "lambda X, t, w, b: np.var(X @ w + b - t) / 2",
        "lambda X, t, w, b: np.sum((X @ w + b - t) ** 2) / (2 * max(X.shape))",
    ],
    "rmse": ["lambda y, t: np.sqrt(np.sum((y - t) ** 2) / max(len(t) - 1, 1))"],
    "r_squared": [
        "lambda y, t: 1 - np.var(y - t) / np.var(t)",
        "lambda y, t: abs(1 - np.mean((y - t) ** 2) / np.var(t))",
    ],
}

# Changed lines that pass, and why each is still right.
EQUIVALENT = {
    "fit_absolute": {
        "if error <= least:": "one line is best",
    }
}


def test_the_numbers_in_the_prose():
    patients, text = data.diabetes(), prose(LESSON)
    x, t = patients.column("bmi"), patients.t
    one = (x[:, None], np.array([10.0]), -112.0)
    three = linlab.predict(patients.columns("bmi", "bp", "ltg"), np.array([6.5, 0.9, 50]), -337)
    for phrase in (
        f"measured {len(t)} people",
        f"from {t.min():.0f} to {t.max():.0f}",
        f"score of {t[5]:.0f} into {10 * t[5]:.0f}",
        f"a cost of {linlab.cost(one[0], t, *one[1:]):.0f}.",
        f"typical miss is {linlab.rmse(linlab.predict(*one), t):.0f} points",
        f"from {t.std():.0f} points to {linlab.rmse(three, t):.0f},",
        f"account for {linlab.r_squared(three, t):.0%}",
    ):
        assert phrase in text


def test_the_scores_are_spread_widely_and_the_given_models_are_nearly_the_best():
    patients = data.diabetes()
    x, t = patients.column("bmi"), patients.t
    assert max(np.ptp(t[x == bmi]) for bmi in x) >= 200
    for names, w, b in ((["bmi"], [10], -112), (["bmi", "bp", "ltg"], [6.5, 0.9, 50], -337)):
        X = patients.columns(*names)
        least = linlab.cost(X, t, *linlab.fit_linear(X, t))
        assert linlab.cost(X, t, np.array(w), b) < 1.001 * least


def test_only_patients_who_are_picked_by_outcome_seem_to_be_predicted_far_too_low():
    patients, text = data.diabetes(), prose(LESSON)
    y, t = patients.columns("bmi", "bp", "ltg") @ [6.5, 0.9, 50] - 337, patients.t
    worst, called, first = t > np.quantile(t, 0.75), *(y > np.quantile(y, q) for q in (0.75, 0.9))
    assert f"mean score was {t[worst].mean():.0f}," in text
    assert f"was only {y[worst].mean():.0f}." in text
    assert f"told {y[called].mean():.0f} on average, and scored {t[called].mean():.0f}." in text
    assert np.mean((y + 50 * called - t) ** 2) > np.mean((y - t) ** 2)
    reasons = str(exercises(LESSON)["model_use"].sheet_for("example"))
    assert f"scored {t[first].mean():.0f} on average, against {t.mean():.0f}" in reasons
    assert f"over 50 points for {np.mean(abs(y - t) > 50):.0%}" in reasons


def test_the_absolute_error_resists_a_mistyped_target_but_not_a_mistyped_input():
    patients = data.diabetes()
    x, t, typo = patients.column("bmi")[:15], patients.t[:15], np.where(np.arange(15) == 5, 10, 1)
    assert f"BMI of {x[5]} is typed as {10 * x[5]:.0f}" in prose(LESSON)
    (squared, *by_squares), (absolute, *by_sizes) = (
        [best_of_many_lines(loss, *sample)[0] for sample in ((x, t), (x, typo * t), (typo * x, t))]
        for loss in (linlab.squared_error, linlab.absolute_error)
    )
    assert squared - by_squares[0] > 4 * abs(absolute - by_sizes[0])
    assert min(squared, absolute) > 3 and max(abs(by_squares[1]), abs(by_sizes[1])) < 0.5


def test_each_line_wins_on_its_own_metric_and_the_example_by_hand_is_right():
    patients, answers = data.diabetes(), solved(LESSON)
    x, t, fit, mae = patients.column("bmi"), patients.t, answers["fit_absolute"], answers["mae"]
    w, b = fit(x, t, np.arange(0, 20.5, 0.5), np.arange(-400, 101, 5))
    assert 0 < mae(10 * x - 112, t) - mae(w * x + b, t) < 1
    assert 0 < linlab.rmse(w * x + b, t) - linlab.rmse(10 * x - 112, t) < 1
    x, t = np.array([0, 1, 2]), np.array([1, 2, 9])
    sums = [3 * mae(w * x + b, t) for w in (1, 3) for b in (1, 4)]
    assert "${:g}/3$, ${:g}/3$, ${:g}/3$ and ${:g}/3$".format(*sums) in prose(LESSON)
    assert "So $w = {}$ and $b = {}$".format(*fit(x, t, [1, 3], [1, 4])) in prose(LESSON)


def test_a_students_own_working_gives_the_marked_answers():
    marked, answers = exercises(LESSON), solved(LESSON)
    for student in ("ab1", "ab2", "ab3"):
        mine = sample_for(student, marked["own_line_gain"].sample)
        x, t, mae = mine.column("bmi"), mine.t, answers["mae"]
        y = answers["predict"](mine.columns("bmi", "bp", "ltg"), np.array([6.5, 0.9, 50]), -337)
        w, b = answers["fit_absolute"](x, t, np.arange(0, 20.5, 0.5), np.arange(-400, 101, 5))
        assert np.isclose(marked["high_risk_miss"](mine), y[y > 150].mean() - t[y > 150].mean())
        assert np.isclose(marked["own_line_gain"](mine), mae(10 * x - 112, t) - mae(w * x + b, t))
