"""Other answers to the lesson's exercises, and the numbers in its prose."""

import numpy as np
import pytest
import scipy.linalg
from course_tools import answer, exercises, prose, sheet, solved

import linlab
from linlab_kit.figures import large_data as show
from linlab_kit.marking.verdict import mark_function
from linlab_kit.samples import sample_for

LESSON = "16_large_data"

BY_SUMS = """
class RunningFit:
    def __init__(self):
        self.XtX = self.Xtt = 0
    def partial_fit(self, X, t):
        XtX, Xtt = chunked_normal_equations([(np.c_[X, np.ones(len(X))], t)])
        self.XtX, self.Xtt = self.XtX + XtX, self.Xtt + Xtt
        return self
    def predict(self, X):
        return np.c_[X, np.ones(len(X))] @ np.linalg.solve(self.XtX, self.Xtt)
"""
A_SUMMARY_FOR_EACH_CHUNK = """
class RunningFit:
    def __init__(self):
        self.triangles = []
    def partial_fit(self, X, t):
        self.triangles.append(np.linalg.qr(np.c_[np.ones(len(X)), X, t], mode="r"))
    def predict(self, X):
        R = np.vstack(self.triangles)
        return np.c_[np.ones(len(X)), X] @ np.linalg.lstsq(R[:, :-1], R[:, -1])[0]
"""
IN_PLACE = """
def conjugate_gradient(times, c, steps):
    w, r, p = np.zeros(len(c)), c.astype(float), c.astype(float)
    for _ in range(steps):
        if np.linalg.norm(r) < 1e-12:
            return w
        Ap, before = times(p), r.dot(r)
        w += before / p.dot(Ap) * p
        r -= before / p.dot(Ap) * Ap
        p = r + r.dot(r) / before * p
    return w
"""
ON_AXES = """
def plot_roofline(peak, bandwidth, intensities, speeds):
    _, axes = plt.subplots()
    x = np.geomspace(0.1, 1000, 100)
    axes.plot(x, [min(peak, bandwidth * each) for each in x], label="roof")
    axes.plot(intensities, speeds, "o")
    axes.set(xscale="log", yscale="log", xlabel="x", ylabel="y", title="Mine")
"""

RIGHT = {
    "chunked_normal_equations": [
        "from linlab import chunked_normal_equations",
        """
        def chunked_normal_equations(chunks):
            wide = sum(X.T @ np.column_stack([X, t]) for X, t in chunks)
            return wide[:, :-1], wide[:, -1]
        """,
        """
        def chunked_normal_equations(chunks):
            chunks = iter(chunks)
            X, t = next(chunks)
            XtX, Xtt = 1.0 * X.T @ X, 1.0 * t @ X
            for X, t in chunks:
                for row, target in zip(X, t):
                    XtX += np.outer(row, row)
                    Xtt += target * row
            return [XtX.tolist(), list(Xtt)]
        """,
    ],
    "merge_triangles": [
        "from linlab import merge_triangles",
        "lambda R1, R2: (-np.linalg.qr(np.r_[R2, R1])[1]).tolist()",
        """
        def merge_triangles(R1, R2):
            R = R1.astype(float)
            for row in R2.astype(float):
                for j in range(len(R)):
                    if length := np.hypot(R[j, j], row[j]):
                        cos, sin = R[j, j] / length, row[j] / length
                        R[j], row = cos * R[j] + sin * row, cos * row - sin * R[j]
            return R
        """,
    ],
    "RunningFit": [
        "from linlab import RunningFit",
        BY_SUMS,
        """
        class RunningFit:
            R = None
            def partial_fit(self, X, t):
                size = X.shape[1] + 2
                rows = np.vstack([np.c_[np.ones(len(X)), X, t], np.zeros((size, size))])
                R = np.linalg.qr(rows, mode="r")
                self.R = R if self.R is None else merge_triangles(self.R, R)
            def predict(self, X):
                self.b, *self.w = np.linalg.solve(self.R[:-1, :-1], self.R[:-1, -1])
                return list(X @ self.w + self.b)
        """,
    ],
    "conjugate_gradient": [
        "from linlab import conjugate_gradient",
        IN_PLACE,
        """
        def conjugate_gradient(times, c, steps):
            w, p = 0.0 * c, c
            for _ in range(steps):
                if np.allclose(times(w), c):
                    break
                w = w + p @ (c - times(w)) / (p @ times(p)) * p
                r = c - times(w)
                p = r - r @ times(p) / (p @ times(p)) * p
            return list(w)
        """,
    ],
    "roofline_point": [
        """
        def roofline_point(X, W, seconds):
            Y = X @ W
            work = Y.size * 2 * len(W)
            return work / (X.nbytes + W.nbytes + Y.nbytes), work * 1e-9 / seconds
        """,
        "lambda X, W, s: [2 / X.itemsize / sum(1 / n for n in (len(X), *W.shape)),"
        " 2e-9 * X.size * W.shape[1] / s]",
        "lambda X, W, s: 2 * len(X) * W.size"
        " / np.array([X.nbytes + W.nbytes + len(X) * W[0].nbytes, s * 10**9])",
    ],
    "plot_roofline": [
        ON_AXES,
        ON_AXES.replace("np.geomspace(0.1, 1000, 100)", "np.logspace(-2, 4, 500)"),
        """
        def plot_roofline(peak, bandwidth, intensities, speeds):
            plt.loglog([0.1, peak / bandwidth], [bandwidth / 10, peak])
            plt.loglog([peak / bandwidth, 1000], [peak, peak])
            for point in zip(intensities, speeds):
                plt.scatter(*point)
            plt.xlabel("x")
            plt.ylabel("y")
        """,
    ],
}

WRONG = {
    "chunked_normal_equations": [
        "lambda chunks: (sum(X.T @ X for X, _ in chunks), sum(t @ X for X, t in chunks))",
        """
        def chunked_normal_equations(chunks):
            X, t = map(np.concatenate, zip(*chunks))
            return X.T @ X, X.T @ t
        """,
    ],
    "merge_triangles": [
        "lambda R1, R2: np.hypot(R1, R2)",
        """
        def merge_triangles(R1, R2):
            values, vectors = np.linalg.eigh(R1.T @ R1 + R2.T @ R2)
            return np.linalg.qr((vectors * np.sqrt(abs(values))).T, mode="r")
        """,
        """
        def merge_triangles(R1, R2):
            _, stretches, Vt = np.linalg.svd(np.vstack([R1, R2]))
            return stretches[:, None] * Vt
        """,
    ],
    "RunningFit": [
        A_SUMMARY_FOR_EACH_CHUNK,
        BY_SUMS.replace("self.XtX + XtX, self.Xtt + Xtt", "self.XtX / 2 + XtX, self.Xtt / 2 + Xtt"),
    ],
    "conjugate_gradient": [
        "lambda times, c, steps: np.linalg.solve([times(v) for v in np.eye(len(c))], c)",
        IN_PLACE.replace("c.astype(float), c.astype(float)", "c, c.copy()"),
        IN_PLACE.replace("np.zeros(len(c))", "np.zeros_like(c)"),
    ],
    "roofline_point": [
        "lambda X, W, s: (2 * W.shape[1] / X.itemsize, 2e-9 * X.size * W.shape[1] / s)"
    ],
    "plot_roofline": [
        ON_AXES.replace('yscale="log", ', ""),
        ON_AXES.replace('"o"', '"o", intensities, 2 * speeds, "o"'),
        ON_AXES.replace("bandwidth * each", "each / bandwidth"),
    ],
}

SPEED = "return (operations / moved, operations {} seconds / {})"
EQUIVALENT = {
    "roofline_point": {
        "moved = W.itemsize * (N * D + D * L + N * L)": "X and W have the same type.",
        SPEED.format("/", 1e9 + 1): "One part in a billion.",
        SPEED.format("/", 1e9 - 1): "One part in a billion.",
        SPEED.format("//", 1e9): "Less than one operation a second.",
    },
    "plot_roofline": {
        "ends_and_corner = np.array([0.1, peak / bandwidth, 999])": "The same line to the eye.",
        "ends_and_corner = np.array([0.1, peak / bandwidth, 1001])": "The same line to the eye.",
        "plt.loglog(ends_and_corner, np.minimum(peak, bandwidth * ends_and_corner))": "A colour.",
    },
}


def test_keeping_every_row_loses_only_the_points_for_memory():
    hoarder = answer(LESSON, "RunningFit", A_SUMMARY_FOR_EACH_CHUNK)
    verdict = mark_function(sheet(LESSON, "RunningFit", "visible"), hoarder)
    assert verdict.passed == [True, True, False]
    assert "over 200 numbers" in verdict.problem.what


def test_the_examples_by_hand():
    mine = solved(LESSON)
    rows = [(np.array([[1, 2]]), np.array([3])), (np.array([[1, 4]]), np.array([5]))]
    XtX, Xtt = mine["chunked_normal_equations"](rows)
    assert XtX.tolist() == [[2, 6], [6, 20]] and Xtt.tolist() == [8, 26]
    assert abs(mine["merge_triangles"]([[3]], [[4]])) == pytest.approx(5)
    path = [mine["conjugate_gradient"](lambda v: v * [1, 3], np.ones(2), k) for k in (1, 2)]
    assert np.allclose(path, [[0.5, 0.5], [1, 1 / 3]])
    assert mine["roofline_point"](np.ones((10, 4)), np.ones((4, 2)), 1e-9)[0] == 160 / 544


def test_the_sizes_in_the_prose():
    for phrase in (
        f"that is {8 * 10**9 * 100 / 1e9:.0f} GB",
        f"{8 * 100**2 / 1e3:.0f} kB",
        f"that is {8 * 10**12 / 1e9:,.0f} GB",
        f"about {round(8 * 800_000**2 / 1e9, -3):,.0f} GB",
        f"would be {5000**2 / 1e6:.0f} million",
        f"about {round(8 * 50_000 * 256 / 1e6, -2):.0f} MB",
    ):
        assert phrase in prose(LESSON)


def test_by_the_roofline_sixteen_vectors_take_hardly_longer_than_one():
    table, point = np.broadcast_to(1.0, (50_000, 256)), solved(LESSON)["roofline_point"]
    one, sixteen, many = (point(table, np.ones((256, L)), 1)[0] for L in (1, 16, 256))
    assert (round(one, 2), round(many)) == (0.25, 32)
    assert sixteen < 200 / 20 and 16 * one / sixteen < 1.1


def test_the_average_of_the_clinics_slopes_is_far_off_and_the_sums_are_not():
    slopes = [linlab.least_squares(X, t)[1] for X, t in show.clinics()]
    pooled = np.linalg.solve(*linlab.chunked_normal_equations(show.clinics()))[1]
    assert abs(pooled + 0.7) < 0.1 and abs(np.mean(slopes) + 0.7) > 0.5


def test_the_normal_equations_lose_twice_the_digits():
    conditions = np.logspace(1, 7, 7)
    errors = [show.errors_by_method(condition, np.float64) for condition in conditions]
    for name, slope in {"normal equations": 2, "QR": 1, "SVD": 1}.items():
        fit = np.polyfit(np.log(conditions), np.log([each[name] for each in errors]), 1)
        assert fit[0] == pytest.approx(slope, abs=0.25)


def test_in_float32_only_qr_keeps_digits_at_a_condition_number_of_ten_thousand():
    errors, (X, w) = show.errors_by_method(1e4, np.float32), show.table_with(1e4)
    Q, R = scipy.linalg.qr(X.astype(np.float32), mode="economic")
    wholly_in_float32 = scipy.linalg.solve_triangular(R, Q.T @ (X @ w).astype(np.float32))
    assert errors["normal equations"] > 0.02 and errors["QR"] < 1e-4
    assert show.relative_error(wholly_in_float32, w) < 1e-3


def test_the_race_is_as_the_prose_says():
    (descent,), (conjugate,) = show.race_errors(linlab.conjugate_gradient, 10, [80])
    assert descent > 1e-2 and conjugate < 1e-6

    def steps_for_six_digits(condition):
        steps = [*range(0, 200, 4), *range(200, 3000, 40)]
        errors = show.race_errors(linlab.conjugate_gradient, condition, steps)
        return np.array([steps[np.argmax(np.array(each) < 1e-6)] for each in errors])

    assert steps_for_six_digits(10) / steps_for_six_digits(5) == pytest.approx([4, 2], rel=0.15)


def test_other_honest_routes_reach_the_answers_about_ones_own_numbers():
    questions = exercises(LESSON)
    for number in range(50):
        mine = sample_for(number, questions["dose_weight"].sample)
        X, t = mine["X_gone"], mine["t_gone"]
        rest = np.linalg.inv(mine["XtX"] - X.T @ X) @ (mine["Xtt"] - t @ X)
        rows = np.vstack([mine["R_north"], mine["R_south"]])
        squares = np.linalg.lstsq(rows[:, :-1], rows[:, -1])[1][0]
        for name, found in {
            "dose_weight": rest[1],
            "condition_of_X": np.linalg.cond(np.linalg.cholesky(mine["XtX"])),
            "pooled_rmse": np.sqrt(squares / round(rows[:, 0] @ rows[:, 0])),
        }.items():
            assert found == pytest.approx(questions[name](mine), rel=1e-4)
        for question in (q for q in questions.values() if q.is_marked and hasattr(q, "sample")):
            for mistake in question.mistakes:
                assert mistake.function(mine) != pytest.approx(question(mine), rel=0.02)
