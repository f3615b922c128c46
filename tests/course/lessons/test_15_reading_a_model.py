"""Other answers to the lesson's exercises, and the numbers in its prose."""

import numpy as np
import pytest
from course_tools import answer, exercises, prose, sheet, solved

import linlab
from linlab_kit import data
from linlab_kit.figures import reading_a_model as show
from linlab_kit.marking.verdict import mark_function
from linlab_kit.samples import sample_for

LESSON = "15_reading_a_model"
BANDS = ["under 25", "25 to 30", "30 and over"]


def slopes_from(columns, slopes):
    return f"""
        x, sex, bp = patients.columns("bmi", "sex", "bp").T
        w, b = fit_linear(np.column_stack([{columns}]), patients.t)
        bmi_slopes = {slopes}
        """


def diagnostics_by(*lines):
    start = ["w, b = fit_linear(X, t)", "y = X @ w + b", "r, q = y - t, gaussian_quantiles(len(X))"]
    return "\n    ".join(["def plot_diagnostics(X, t):", *start, *lines])


def two_panels(left, right, labels="xlabel='across', ylabel='up'"):
    return diagnostics_by(
        "_, axes = plt.subplots(ncols=2, figsize=(9, 4))",
        f"axes[0].plot({left}, '.')",
        "axes[0].hlines(0, y.min(), y.max())",
        f"axes[1].plot({right}, '.')",
        f"plt.setp(axes, {labels})",
    )


def reweighting(weights, rounds=200):
    return f"""
        def fit_huber(X, t, delta):
            v = np.ones(len(t))
            for _ in range({rounds}):
                w, b = fit_weighted(X, t, v)
                r = t - X @ w - b
                v = {weights}
            return w, b
        """


RIGHT = {
    "one_hot": [
        "lambda values, levels: (np.array(values)[:, None] == np.array(levels[1:])) * 1.0",
        "lambda values, levels: np.eye(len(levels))[[levels.index(v) for v in values], 1:]",
        "lambda values, levels: [[float(v == level) for level in levels[1:]] for v in values]",
    ],
    "bmi_slopes": [
        slopes_from("x * (sex == 1), x * (sex == 2), sex, bp", "w[:2]"),
        slopes_from("x, x * sex, sex, bp", "w[0] + w[1], w[0] + 2 * w[1]"),
        slopes_from("bp, sex == 1, x - 26, (x - 26) * (sex == 1)", "[w[2] + w[3], w[2]]"),
    ],
    "plot_diagnostics": [
        two_panels("y, r", "q, sorted(r)"),
        diagnostics_by(
            "for place, points in ((1, (y, r)), (2, (q, np.sort(r)))):",
            "    plt.subplot(1, 2, place)",
            "    plt.scatter(*points)",
            "    plt.axhline(0)",
            "    plt.xlabel('across')",
            "    plt.ylabel('up')",
            "plt.plot(q, r.std() * q)",
            "plt.tight_layout()",
            "plt.show()",
        ),
        diagnostics_by(
            "figure, (top, bottom) = plt.subplots(2)",
            "top.scatter(y, r)",
            "top.plot([y.min(), y.max()], [0, 0])",
            "bottom.plot(q, r[r.argsort()], 'o-')",
            "plt.setp([top, bottom], xlabel='across', ylabel='up')",
            "return figure",
        ),
    ],
    "fit_weighted": [
        """
        def fit_weighted(X, t, weights):
            A, V = add_bias_column(X), np.diag(weights)
            b, *w = np.linalg.inv(A.T @ V @ A) @ A.T @ V @ t
            return w, b
        """,
        """
        def fit_weighted(X, t, weights):
            centred = X - np.average(X, axis=0, weights=weights)
            w = np.linalg.solve(centred.T * weights @ centred, centred.T @ (weights * t))
            return w, np.average(t - X @ w, weights=weights)
        """,
        """
        def fit_weighted(X, t, weights):
            root = np.diag((weights / weights.sum()) ** 0.5)
            both = np.linalg.pinv(root @ np.c_[X, np.ones(len(X))]) @ root @ t
            return both[:-1], both[-1]
        """,
    ],
    "leverage": [
        "lambda X: np.sum(np.linalg.qr(add_bias_column(X))[0] ** 2, axis=1)",
        """
        def leverage(X):
            A = add_bias_column(X)
            return [row @ np.linalg.inv(A.T @ A) @ row for row in A]
        """,
        """
        def leverage(X):
            fits = [fit_linear(X, t) for t in np.eye(len(X))]
            return np.array([x @ w + b for x, (w, b) in zip(X, fits)])
        """,
    ],
    "fit_huber": [
        reweighting("np.where(abs(r) <= delta, 1, delta / abs(r))", 20),
        reweighting("np.minimum(1, delta / (abs(r) + 1e-8))", 50),
        """
        def fit_huber(X, t, delta):
            A = add_bias_column(X)
            both, alpha = np.zeros(len(A.T)), 1 / np.linalg.norm(A, 2) ** 2
            for _ in range(20000):
                gradient = A.T @ np.clip(A @ both - t, -delta, delta)
                both -= alpha * gradient
                if gradient @ gradient < 1e-10:
                    break
            return list(both[1:]), both[0]
        """,
    ],
}

WRONG = {
    "one_hot": [
        "lambda values, levels: np.array(values)[:, None] == np.unique(values)[1:]",
        "lambda values, levels: [[v == k for k in levels[1:] if k in values] for v in values]",
        "lambda values, levels: np.squeeze([[v == k for k in levels[1:]] for v in values])",
        "lambda values, levels: [[v[0] == k[0] for k in levels[1:]] for v in values]",
    ],
    "bmi_slopes": [
        "bmi_slopes = [7.2, 10.5]",
        slopes_from("x, sex, bp", "[w[0], w[0]]"),
        slopes_from("x * (sex == 2), x * (sex == 1), sex, bp", "w[:2]"),
    ],
    "plot_diagnostics": [
        two_panels("X[:, 0], r", "q, sorted(r)"),
        two_panels("y, r", "sorted(r), q"),
        two_panels("y, r", "q, sorted(abs(r))"),
        two_panels("y, r", "q, sorted(r)", "xlabel='across'"),
    ],
    "fit_weighted": [
        "lambda X, t, weights: fit_linear(*(np.repeat(a, weights.astype(int), 0) for a in (X, t)))",
        """
        def fit_weighted(X, t, weights):
            roots = np.sqrt(weights)
            w = least_squares((X - X.mean(0)) * roots[:, None], (t - t.mean()) * roots)
            return w, np.mean(t - X @ w)
        """,
    ],
    "leverage": [
        "lambda X: 1 / len(X) + np.sum((X - X.mean(0)) ** 2 / X.var(0), axis=1) / len(X)",
        "lambda X: np.sum(add_bias_column(X) @ np.linalg.pinv(add_bias_column(X)), axis=1)",
    ],
    "fit_huber": [
        reweighting("delta / np.maximum(abs(r), delta)", 3),
        reweighting("1 / np.maximum(abs(r), 1)"),
        reweighting("abs(r) <= delta", 20),
        reweighting("delta / np.maximum(abs(r), 1e-6)"),
    ],
}

# Changed lines that pass, and why each is still right.
EQUIVALENT = {
    "one_hot": {"return np.array(columns).T": "True and False count as 1 and 0"},
    "bmi_slopes": {"bmi_slopes = [w[0], w[0] + w[2]]": "a list is as good as an array"},
    "plot_diagnostics": {
        "_, (left, right) = plt.subplots(1, 2)": "the layout is free",
        "left.axhline(0)": "colours are free",
        "right.scatter(gaussian_quantiles(len(X)), np.sort(y - t))": "they have the same length",
    },
    "fit_huber": dict.fromkeys(
        ["for _ in range(199):", "for _ in range(201):"], "the fit has settled long before"
    ),
}


def fit(table, *names):
    return linlab.fit_linear(table.columns(*names), table.t)[0]


def test_the_examples_by_hand():
    X, text = np.array([[0], [1], [2]]), prose(LESSON)
    (w,), b = linlab.fit_weighted(X, np.array([1, 2, 6]), np.array([2, 1, 1]))
    assert f"$w = {w:.3f}$ and $b = {b:.3f}$" in text
    assert linlab.leverage(X) == pytest.approx([5 / 6, 1 / 3, 5 / 6])
    X, t = np.arange(5)[:, None], np.array([0, 1, 12, 3, 4])
    (w,), b = linlab.fit_huber(X, t, 1)
    plain = linlab.fit_linear(X, t)[1]
    assert f"$w = {w:g}$ and $b = {b:g}$, where least squares has $b = {plain:g}$" in text


def test_the_numbers_about_the_weights():
    patients, text = data.diabetes(), prose(LESSON).replace("−", "-")
    (alone,), (tc, ltg) = fit(patients, "tc"), fit(patients, "tc", "ltg")
    (c,), _ = linlab.fit_linear(patients.columns("tc"), patients.column("ltg"))
    assert tc + c * ltg == pytest.approx(alone)
    x, sex, t = patients.column("bmi"), patients.column("sex"), patients.t
    means = [t[np.digitize(x, [25, 30]) == band].mean() for band in range(3)]
    slopes = [linlab.fit_line(x[sex == code], t[sex == code])[0] for code in (1, 2)]
    j = patients.names.index("tc")
    rest, total = np.delete(patients.X, j, axis=1), patients.X[:, j]
    r2 = linlab.r_squared(linlab.predict(rest, *linlab.fit_linear(rest, total)), total)
    for phrase in (
        rf"${tc:.3f} + {c:.4f} \times {ltg:.1f} = {alone:.2f}$",
        f"the weight of {tc:.2f}",
        "mean score: {:.0f}, {:.0f} and {:.0f}".format(*means),
        "on the right are {:.1f} and {:.1f}".format(*slopes),
        f"is {np.corrcoef(total, patients.column('ldl'))[0, 1]:.2f}. Features",
        f"$R^2$ of {r2:.3f}",
        f"here {1 / (1 - r2):.0f}, is",
        f"a weight of {fit(patients, *patients.names)[j]:.2f} points",
    ):
        assert phrase in text
    reason = sheet(LESSON, "new_reference", "visible").hints["option-c"].replace("−", "-")
    assert (
        "{:.0f}, and the weights {:.0f} and {:.0f}".format(means[2], *(means - means[2])) in reason
    )


def test_collinear_weights_swing_and_trade_off():
    patients = data.diabetes()
    weights = dict(
        zip(patients.names, show.refits_to_halves(linlab.fit_linear, patients).T, strict=True)
    )
    assert weights["tc"].min() < -60 and weights["tc"].max() > -5
    assert weights["tc"].std() > 4 * weights["bmi"].std()
    assert np.corrcoef(weights["tc"], weights["ldl"])[0, 1] < -0.9


def test_severity_reverses_the_sign_of_the_simulated_dose():
    dose, severity, days = show.simulated_ward()
    assert linlab.fit_line(dose, days)[0] > 0.1
    assert linlab.fit_linear(np.c_[dose, severity], days)[0] == pytest.approx([-0.1, 6], rel=0.25)


def test_the_numbers_about_the_households():
    households, text = data.engel(), prose(LESSON)
    X, t, richest = households.X, households.t, households.X.argmax()
    plain, h = linlab.fit_linear(X, t), linlab.leverage(X)
    (slope,), (weighted,) = plain[0], linlab.fit_weighted(X, t, 1 / X[:, 0] ** 2)[0]
    without, _ = linlab.fit_line(np.delete(X, richest), np.delete(t, richest))
    assert 0.5 < (without - slope) / (weighted - slope) < 1
    for phrase in (
        f"of {len(t)} Belgian",
        f"$R^2$ of {linlab.r_squared(linlab.predict(X, *plain), t):.2f}",
        f"that {slope:.2f} goes on food, and the weighted fit {weighted:.2f}",
        f"of {h[richest]:.2f}, which is {h[richest] / h.mean():.0f} times",
        f"from {slope:.2f} to {without:.2f}",
    ):
        assert phrase in text


def test_four_days_stand_out_and_more_so_under_hubers_loss():
    plant, fit_huber = data.stack_loss(), answer(LESSON, "fit_huber")
    X, t = plant.X, plant.t
    fits = linlab.fit_linear(X, t), *(fit_huber(X, t, delta) for delta in (2, 0.01, 8))
    plain, huber, tiny, large = (abs(linlab.predict(X, *each) - t) for each in fits)
    odd = huber > 3
    assert (np.flatnonzero(odd) + 1).tolist() == [1, 3, 4, 21]
    assert (huber[odd] > plain[odd]).all() and huber[~odd].mean() < plain[~odd].mean()
    assert large == pytest.approx(plain)
    assert f"is {tiny.mean():.1f}, against {plain.mean():.1f} for" in prose(LESSON)


def test_only_the_far_point_off_the_trend_tilts_the_line_and_huber_does_not_resist_it():
    odd_target, on_trend, off_trend = show.odd_points().values()
    for X, t in (odd_target, on_trend):
        assert linlab.fit_linear(X, t)[0] == pytest.approx([1], abs=0.1)
    assert linlab.fit_linear(*odd_target)[1] > 1 > 0.4 > linlab.fit_huber(*odd_target, 1)[1]
    X, t = off_trend
    for w, b in (linlab.fit_linear(X, t), linlab.fit_huber(X, t, 1), linlab.fit_huber(X, t, 1e-3)):
        assert w[0] < 0.5 and abs(X[-1] @ w + b - t[-1]) < 3


def test_a_line_gives_impossible_probabilities():
    biopsies, text = data.breast_cancer(), prose(LESSON)
    X = biopsies.columns("mean_radius")
    y = linlab.predict(X, *linlab.fit_linear(X, biopsies.t))
    assert f"are {len(y)} breast biopsies" in text
    assert f"gives {sum(y < 0)} biopsies a probability below 0, and {sum(y > 1)} a" in text


def test_rounded_answers_by_other_methods_pass_on_any_sample():
    questions, given = exercises(LESSON), solved(LESSON)
    given["BANDS"] = BANDS
    for student in map("student{}".format, range(30)):
        clinic = sample_for(student, questions["own_band_gap"].sample)
        x, t = clinic.column("bmi"), clinic.t
        columns = linlab.one_hot(given["band_of"](x), [BANDS[1], BANDS[2], BANDS[0]])
        gap = linlab.fit_linear(np.c_[columns, clinic.column("bp")], t)[0][0]
        w, b = linlab.fit_line(x, t)
        changes = (x - x.mean()) * (w * x + b - t) / (1 - linlab.leverage(x[:, None]))
        for name, typed in (
            ("own_cholesterol", round(50 * fit(clinic, "bmi", "ltg", "tc")[2], 1)),
            ("own_band_gap", round(gap, 1)),
            ("own_slope_without", round(w + max(changes, key=abs) / (len(x) * x.var()), 2)),
        ):
            verdict = mark_function(questions[name].sheet_for(student), typed.__float__)
            assert verdict.score == 2, (student, name)
