"""Other answers to the lesson's exercises, and the numbers in its prose."""

from datetime import UTC, datetime
from fractions import Fraction

import numpy as np
from course_tools import answer, exercises, prose, sheet

import linlab
from linlab_kit import data
from linlab_kit.figures.direct_solution import LONGLEY, UNIX_TIME, heart_monitor
from linlab_kit.marking.verdict import mark_function
from linlab_kit.samples import sample_for

LESSON = "03_direct_solution"


def line_with_slope(expression):
    return f"""
        def fit_line(x, t):
            n, u, v = len(x), x - x.mean(), t - t.mean()
            w = {expression}
            return w, t.mean() - w * x.mean()
        """


RIGHT = {
    "adjusted_slope": [
        'adjusted_slope = fit_linear(patients.columns("bmi", "bp"), patients.t)[0][0]',
        """
        x, bp = patients.X[:, 2], patients.X[:, 3]
        rest = x - np.polyval(np.polyfit(bp, x, 1), bp)
        adjusted_slope, _ = np.polyfit(rest, patients.t, 1)
        """,
        """
        w, b = fit_line(patients.column("bp"), bmi)
        bmi = bmi - w * patients.column("bp")
        w, b = fit_line(bmi, progression)
        adjusted_slope = w
        print(adjusted_slope)
        """,
    ],
    "fit_line": [
        "lambda x, t: np.polyfit(x, t, 1)",
        "lambda x, t: tuple(__import__('statistics').linear_regression(x.tolist(), t.tolist()))",
        line_with_slope("np.cov(x, t)[0, 1] / np.var(x, ddof=1)"),
        line_with_slope("u @ t / (u @ u)"),
        line_with_slope("x @ v / (u @ u)"),
        line_with_slope("np.linalg.lstsq(np.c_[x - x[0], np.ones(n)], t)[0][0]"),
    ],
    "normal_equations": [
        "lambda X, t: (np.einsum('ni,nj->ij', X, X), t @ X)",
        "lambda X, t: [[[sum(a * b) for b in X.T] for a in X.T], [sum(a * t) for a in X.T]]",
        "lambda X, t: (sum(np.outer(x, x) for x in X), (X * t[:, None]).sum(0))",
    ],
    "least_squares": [
        "lambda X, t: np.linalg.lstsq(X, t, rcond=1e-10)[0]",
        "lambda X, t: np.linalg.pinv(X) @ t",
        "lambda X, t: np.linalg.pinv(X.T @ X) @ X.T @ t",
        "lambda X, t: list(X.T @ np.linalg.pinv(X @ X.T, 1e-12) @ t)",
        "lambda X, t: np.linalg.lstsq(*normal_equations(X, t))[0]",
        """
        def least_squares(X, t):
            U, S, Vt = np.linalg.svd(X, full_matrices=False)
            return sum(v * (u @ t) / s for u, s, v in zip(U.T, S, Vt) if s > 1e-10)
        """,
    ],
    "fit_linear": [
        """
        def fit_linear(X, t):
            A = np.c_[X, np.ones(len(X))]
            *w, b = np.linalg.inv(A.T @ A) @ A.T @ t
            return w, b
        """,
        """
        def fit_linear(X, t):
            w = np.linalg.solve(*normal_equations(X - X.mean(0), t - t.mean()))
            return w, float(np.mean(t - X @ w))
        """,
        """
        def fit_linear(X, t):
            Q, R = np.linalg.qr(add_bias_column(X))
            weights = np.linalg.solve(R, Q.T @ t)
            return [weights[1:], weights[0]]
        """,
    ],
}

RIGHT_ONLY_NEAR_ZERO = [
    line_with_slope("(n * (x @ t) - x.sum() * t.sum()) / (n * (x @ x) - x.sum() ** 2)"),
    line_with_slope("(x @ t - n * x.mean() * t.mean()) / (x @ x - n * x.mean() ** 2)"),
    line_with_slope("u @ t / (u @ x)"),
    "lambda x, t: np.linalg.lstsq(np.c_[x, np.ones(len(x))], t)[0]",
    "lambda x, t: np.linalg.pinv(np.c_[x, np.ones(len(x))]) @ t",
]

WRONG = {
    "adjusted_slope": [
        "adjusted_slope = 8.519011659381285",
        'adjusted_slope = fit_line(bmi - patients.column("bp"), progression)[0]',
        "adjusted_slope = fit_linear(patients.X, progression)[0][2]",
    ],
    "fit_line": [
        *RIGHT_ONLY_NEAR_ZERO,
        "lambda x, t: np.linalg.solve(*normal_equations(np.c_[x, np.ones(len(x))], t))",
        line_with_slope("u @ v / (u @ u + 1e-8)"),
        line_with_slope("u.astype(x.dtype) @ v / (u @ u)"),
        line_with_slope("(t[-1] - t[0]) / (x[-1] - x[0])"),
        line_with_slope("t.std() / x.std()"),
    ],
    "normal_equations": [
        "lambda X, t: (np.squeeze(X.T @ X), np.squeeze(X.T @ t))",
        "lambda X, t: (X.T @ X, (X.T @ t).astype(X.dtype))",
        "lambda X, t: (X.T @ X if len(X) >= X.shape[1] else X @ X.T, X.T @ t)",
    ],
    "least_squares": [
        "lambda X, t: np.linalg.solve(X.T @ X + 0.01 * np.eye(X.shape[1]), X.T @ t)",
        *(
            f"lambda X, t: np.linalg.solve(X.T @ X + {tiny} * np.eye(X.shape[1]), X.T @ t)"
            for tiny in (1e-6, 1e-8, 1e-10, 1e-12)
        ),
        "lambda X, t: np.squeeze(np.linalg.pinv(X) @ t)",
        "lambda X, t: (np.linalg.pinv(X) @ t).astype(X.dtype)",
        "lambda X, t: np.linalg.solve(np.linalg.qr(X)[1], np.linalg.qr(X)[0].T @ t)",
        """
        def least_squares(X, t):
            if len(X) < X.shape[1]:
                return X.T @ np.linalg.solve(X @ X.T, t)
            return np.linalg.pinv(X) @ t
        """,
        """
        def least_squares(X, t):
            size = np.linalg.norm(X, axis=0).clip(1e-9)
            return np.linalg.pinv(X / size) @ t / size
        """,
    ],
    "fit_linear": [
        """
        def fit_linear(X, t):
            weights = least_squares(add_bias_column(X), t)
            return np.squeeze(weights[1:]), weights[0]
        """,
        """
        def fit_linear(X, t):
            w = least_squares(X - X.mean(), t - t.mean())
            return w, np.mean(t - X @ w)
        """,
        """
        def fit_linear(X, t):
            w = least_squares((X - X.mean(0)).astype(X.dtype), t - t.mean())
            return w, np.mean(t - X @ w)
        """,
    ],
}

# Changed lines that pass, and why each is still right.
SHIFTED_TARGETS = "the centred inputs add up to zero, so a small shift of t changes nothing"
EQUIVALENT = {
    "adjusted_slope": dict.fromkeys(
        ["left_over = bmi - (rise * pressure - height)", "left_over = bmi - rise * pressure"],
        "shifting an input does not change its slope",
    ),
    "fit_line": dict.fromkeys(
        [
            "w = np.sum(centred * t) / np.sum(centred ** 2)",
            "w = np.sum(centred * (t + np.mean(t))) / np.sum(centred ** 2)",
            "w = np.sum(centred * (t - np.sum(t))) / np.sum(centred ** 2)",
        ],
        SHIFTED_TARGETS,
    ),
    "least_squares": {"return np.linalg.lstsq(X, t)[0]": "None is the default"},
}


def test_lines_that_are_right_only_near_zero_lose_half_the_marks_and_are_told_why():
    for source in RIGHT_ONLY_NEAR_ZERO:
        function = answer(LESSON, "fit_line", source)
        for number in range(19):
            verdict = mark_function(sheet(LESSON, "fit_line", f"seed {number}"), function)
            assert (verdict.score, verdict.problem.mistake) == (1, "inaccurate-far-from-zero")


def test_the_numbers_in_the_prose():
    patients, text = data.diabetes(), prose(LESSON)
    x, t = patients.column("bmi"), patients.t
    w, b = linlab.fit_line(x, t)
    by_hand = linlab.fit_line(np.array([0, 1, 2]), np.array([1, 2, 6]))
    gram, _ = linlab.normal_equations(np.array([[1, 2], [3, 4]]), np.zeros(2))
    two, _ = linlab.fit_linear(patients.columns("bmi", "bp"), t)
    ten = linlab.predict(patients.X, *linlab.fit_linear(patients.X, t))
    design = linlab.add_bias_column(data.longley().X)
    assert np.corrcoef(x, patients.column("bp"))[0, 1] > 0.3
    for phrase in (
        f"our {len(t)} patients",
        f"passed {UNIX_TIME / 1e9} billion in {datetime.fromtimestamp(UNIX_TIME, UTC).year}",
        "$w = {:g}$ and $b = {:g}$".format(*by_hand),
        f"a slope of {w:.1f} and a bias of −{-b:.1f}",
        f"$1 + 9 = {gram[0, 0]:g}$",
        f"was {w:.1f} on its own, and is {two[0]:.1f} now",
        f"from {linlab.rmse(w * x + b, t):.0f} points with BMI alone to {linlab.rmse(ten, t):.0f}.",
        f"on {len(design)} years",
        rf"about ${np.linalg.cond(design) / 1e9:.0f} \times 10^9$",
    ):
        assert phrase in text


def test_the_three_samples_can_be_fitted_exactly():
    X, t = np.array([[8, 0, 3, 0], [6, -1, 5, 3], [2, 5, -2, 1]]), np.array([0.2, 4, 0])
    assert np.linalg.matrix_rank(X.T @ X) == 3
    assert np.allclose(X @ linlab.least_squares(X, t), t)


def test_longleys_weights_are_exact_and_the_normal_equations_lose_digits():
    economy = data.longley()
    X, t = linlab.add_bias_column(economy.X), economy.t
    table = np.array([[Fraction(str(value)) for value in row] for row in np.c_[X, t]])
    system = table[:, :-1].T @ table
    for j in range(len(system)):
        pivot = system[j] / system[j, j]
        system -= np.outer(system[:, j], pivot)
        system[j] = pivot
    exact = system[:, -1].astype(float)
    assert exact.tolist() == list(LONGLEY.values())

    def digits(w):
        return np.median(-np.log10(abs(w / exact - 1)))

    best = digits(np.linalg.lstsq(X, t)[0])
    assert 10.5 < best < 13.5
    for w in (np.linalg.inv(X.T @ X) @ (X.T @ t), np.linalg.solve(X.T @ X, X.T @ t)):
        assert 2 < best - digits(w) < 6


def test_the_numbers_in_the_practice_questions():
    patients, text = data.diabetes(), prose(LESSON)
    x, t = patients.column("bmi") - patients.column("bmi").mean(), patients.t
    shared = linlab.least_squares(np.c_[x, x], t - t.mean())
    assert "{:.1f} and {:.1f}".format(*shared) in text
    assert linlab.fit_linear(patients.columns("bmi", "bp"), t)[0][1] > 0
    times, rates = heart_monitor()
    assert f"about −{-linlab.fit_line(times, rates)[1] / 1e9:.1f} billion" in text
    spread, squares = np.sum((times - times.mean()) ** 2), np.sum(times**2)
    assert (len(f"{squares:.0f}"), len(f"{spread:.0f}")) == (20, 3)
    assert abs(squares - len(times) * times.mean() ** 2 - spread) >= spread


def test_longleys_columns_are_both_nearly_dependent_and_of_unlike_sizes():
    design = linlab.add_bias_column(data.longley().X)
    rescaled = np.linalg.cond(design / np.linalg.norm(design, axis=0))
    assert 1e4 < rescaled < np.linalg.cond(design) / 1e4


def test_a_students_own_working_gives_the_marked_answers():
    marked, everyone = exercises(LESSON), data.diabetes()
    fit = answer(LESSON, "fit_linear", RIGHT["fit_linear"][0])  # by way of an inverse
    for student in (f"ab{number}" for number in range(20)):
        mine = sample_for(student, marked["five_units"].sample)
        w, b = fit(mine.columns("bp", "bmi"), mine.t)
        assert np.isclose(marked["five_units"](mine), np.dot(w, [90, 30]) - np.dot(w, [90, 25]))
        w, b = fit(mine.X, mine.t)
        squares = (everyone.X @ w + b - everyone.t) ** 2
        assert np.isclose(marked["miss_on_everyone"](mine), np.sqrt(squares.mean()))
