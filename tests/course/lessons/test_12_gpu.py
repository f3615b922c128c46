"""Other answers to the lesson's exercises, and the numbers in its prose."""

import numpy as np
import pytest
from course_tools import answer, exercises, prose, sheet, solved

import linlab
from linlab_kit import data
from linlab_kit.figures import gpu
from linlab_kit.marking.verdict import mark_function
from linlab_kit.samples import sample_for

LESSON = "12_gpu"

DESCENT = """
def gradient_descent(X, t, alpha, steps):
    xp = array_namespace(X)
    w, b, costs = {w}, 0.0, []
    for step in range(steps + 1):
        r = X @ w + b - t
        costs.append({cost})
        if step < steps:
            w, b = w - alpha * (r @ X) / t.shape[0], b - alpha * xp.mean(r)
    return w, b, {costs}
"""
CV = """
def ridge_cv_costs(X, t, lams, folds):
    xp, (N, D) = array_namespace(X), X.shape
    costs = xp.zeros((len(folds), lams.shape[0]), dtype=X.dtype, device=X.device)
    for k, fold in enumerate(folds):
        held = {held}
        A, u = X[~held], t[~held]
        x_mean, u_mean = xp.mean(A, axis=0), xp.mean(u)
        A = A - x_mean
        for j, lam in enumerate(lams):
            M = A.T @ A + {lam} * A.shape[0] * xp.eye(D, dtype=X.dtype, device=X.device)
            w = {solve}
            costs[k, j] = {cost}(xp.mean(((X[held] - x_mean) @ w + u_mean - t[held]) ** 2) / 2)
    return costs
"""


def descent(w="xp.zeros_like(X[0, :])", cost="r @ r / (2 * r.shape[0])", costs="xp.stack(costs)"):
    return DESCENT.format(w=w, cost=cost, costs=costs)


def cv(
    held="xp.asarray(np.isin(np.arange(N), fold), device=X.device)",
    lam="lam",
    solve="xp.linalg.solve(M, A.T @ u)",
    cost="",
):
    return CV.format(held=held, lam=lam, solve=solve, cost=cost)


def covariance(result):
    return f"""
    def covariance(X):
        xp, N = array_namespace(X), X.shape[0]
        C = X - xp.mean(X, axis=0)
        return {result}
    """


RIGHT = {
    "covariance": [
        covariance("xp.mean(C[:, :, None] * C[:, None, :], axis=0)"),
        covariance("xp.astype(colleagues_covariance(X - X[0, :]), X.dtype)"),
        covariance("(Z := X - xp.ones(N, dtype=X.dtype, device=X.device) / N @ X).T @ Z / N"),
    ],
    "predict": [
        "lambda X, w, b: array_namespace(X).sum(X * w, axis=1) + b",
        "lambda X, w, b: X.__array_namespace__().vecdot(X, w) + float(b)",
        "lambda X, w, b: [X[i, :] @ w + b for i in range(X.shape[0])]",
        "lambda X, w, b: print(X, w) or w @ X.mT.to_device(X.device) + b",
    ],
    "cost_gradient": [
        """
        def cost_gradient(X, t, w, b):
            xp = X.__array_namespace__()
            r = (xp.matmul(X, w) + b - t) / t.shape[0]
            return [xp.tensordot(r, X, axes=1), xp.sum(r)]
        """,
        """
        def cost_gradient(X, t, w, b):
            xp = array_namespace(X, t, w)
            ones = xp.ones((X.shape[0], 1), dtype=X.dtype, device=X.device)
            g = xp.mean(xp.concat([ones, X], axis=1) * (predict(X, w, b) - t)[:, None], axis=0)
            return g[1:], g[0]
        """,
        """
        def cost_gradient(X, t, w, b):
            xp = array_namespace(X)
            wide, targets, weights = (xp.astype(a, xp.float64) for a in (X, t, w))
            r = wide @ weights + float(b) - targets
            return xp.astype(r @ wide / r.shape[0], X.dtype), xp.astype(xp.mean(r), X.dtype)
        """,
    ],
    "gradient_descent": [
        descent(),
        descent(
            cost="float(xp.mean(r * r)) / 2",
            costs="xp.asarray(costs, dtype=X.dtype, device=X.device)",
        ),
        descent(w="xp.asarray(xp.zeros(X.shape[1], dtype=X.dtype), device=X.device)"),
    ],
    "squared_distances": [
        "lambda A, B: array_namespace(A).sum((A[:, None, :] - B) ** 2, axis=-1)",
        "lambda A, B: sum((A[:, j][:, None] - B[:, j]) ** 2 for j in range(A.shape[1]))",
        """
        def squared_distances(A, B):
            xp = array_namespace(A)
            d = xp.vecdot(A, A)[:, None] + xp.vecdot(B, B)[None, :] - 2 * (A @ B.T)
            if xp.any(d < 0):
                d[d < 0] = 0
            return d
        """,
    ],
    "ridge_cv_costs": [
        cv(),
        cv(lam="float(lam)", cost="float", solve="xp.linalg.inv(M) @ (A.T @ (u - u_mean))"),
        cv(
            held="xp.any(xp.arange(N, device=X.device)[:, None]"
            " == xp.asarray(fold, device=X.device), axis=1)",
            solve="xp.linalg.solve(M[None, ...], (A.T @ u)[:, None])[0, :, 0]",
        ),
    ],
}

BACK = "lambda X, w, b: array_namespace(X).asarray({}, dtype=X.dtype, device=X.device)"
CPU = "array_api_strict.Device('CPU_DEVICE')"
THROUGH_THE_HOST = {
    "covariance": ["lambda X: np.cov(X.T, ddof=0)"],
    "predict": [
        BACK.format("np.asarray(X) @ np.asarray(w) + float(b)"),
        BACK.format("X.get() @ w.get() + b"),
        BACK.format("np.from_dlpack(X @ w + b)"),
        BACK.format("[float(y) for y in X @ w + b]"),
        BACK.format("getattr(X @ w + b, '_array', X @ w + b)"),
        BACK.format(f"(X @ w + b).to_device({CPU})"),
        BACK.format(f"array_namespace(X).asarray(X @ w + b, device={CPU})"),
        BACK.format(f"array_namespace(X).astype(X @ w + b, X.dtype, device={CPU})"),
        BACK.format("array_namespace(X).from_dlpack(X @ w + b)"),
    ],
    "cost_gradient": ["lambda X, t, w, b: (X.T @ (r := X @ w + b - t) / t.size, np.mean(r))"],
    "gradient_descent": [descent(cost="0 * t[0] + sum(float(x) ** 2 for x in r) / 2 / r.size")],
    "squared_distances": ["lambda A, B: np.sum((A[:, None, :] - B) ** 2, axis=2)"],
    "ridge_cv_costs": [
        cv(
            solve="xp.asarray(np.linalg.solve(np.from_dlpack(M), np.from_dlpack(A.T @ u)),"
            " device=X.device)"
        )
    ],
}

WRONG = {
    "covariance": [
        covariance("colleagues_covariance(C)"),
        covariance("xp.astype(colleagues_covariance(xp.astype(X, xp.float64)), X.dtype)"),
        covariance("C.T @ C / max(N - 1, 1)"),
    ],
    "predict": [
        "lambda X, w, b: array_api_strict.asarray(X @ w + b)",
        "lambda X, w, b: array_api_strict.matmul(X, w) + b",
        "lambda X, w, b: X.__imul__(w) @ (0 * w + 1) + b",
    ],
    "cost_gradient": ["lambda X, t, w, b: (X.T @ (r := X @ w + b - t) / len(t), r.mean())"],
    "gradient_descent": [
        descent(w="xp.zeros(X.shape[1], device=X.device)"),
        descent(w="xp.zeros(X.shape[1], dtype=X.dtype)"),
        descent(w="np.zeros(X.shape[1])"),
        descent(cost="float(xp.mean(r * r)) / 2", costs="costs"),
        descent(cost="xp.astype(xp.mean(xp.astype(r, xp.float32) ** 2) / 2, X.dtype)"),
    ],
    "squared_distances": [
        "lambda A, B: (A * A) @ (0 * B.T + 1) + (0 * A + 1) @ (B * B).T - 2 * A @ B.T"
    ],
    "ridge_cv_costs": [cv(lam="(lam + 1e-3)"), cv(held="np.isin(np.arange(N), fold)")],
}
WRONG = {name: [*sources, *THROUGH_THE_HOST[name]] for name, sources in WRONG.items()}

# Changed lines that pass, and why each is still right.
SHARED = "the arguments share their library, device and dtype, and X and t their length"
CENTRED = "the columns are centred, so a constant in the targets drops out"
A_LIST = "a list of arrays on the device is welcome, as lists are in every lesson"
REST = "rest = xp.asarray(np.setdiff1d(np.arange({}.shape[0]), fold), device={}.device)"
SOLVE = "W = xp.linalg.solve(centred.T @ centred + penalties, centred.T @ {})"


def from_another_argument(others, *lines):
    """Each line has two places for an argument, or one. Another argument takes one of them."""
    choices = [pair for other in others for pair in ((other, "X"), ("X", other))]
    changed = {line.format(*pair) for line in lines for pair in choices}
    return dict.fromkeys(changed - {line.format("X", "X") for line in lines}, SHARED)


XP = "xp = array_namespace({})"
EQUIVALENT = {
    "cost_gradient": from_another_argument(["t", "w"], XP)
    | {"return (X.T @ residuals / t.shape[0], xp.mean(residuals))": SHARED},
    "gradient_descent": from_another_argument(
        ["t"],
        XP,
        "w = xp.zeros(X.shape[1], dtype={}.dtype, device={}.device)",
        "b = xp.zeros((), dtype={}.dtype, device={}.device)",
    )
    | {"return (w, b, costs)": A_LIST},
    "squared_distances": {XP.format("B"): SHARED},
    "ridge_cv_costs": from_another_argument(
        ["t", "lams"],
        XP,
        "identity = xp.eye(X.shape[1], dtype={}.dtype, device={}.device)",
        "held = xp.asarray(fold, device={}.device)",
    )
    | {REST.format(*pair): SHARED for pair in (("t", "X"), ("X", "t"), ("X", "lams"))}
    | {SOLVE.format(targets): CENTRED for targets in ("t_fit", "(t_fit + t_mean)")}
    | {"penalties = lams[:, None, None] * rest.shape[-1] * identity": "rest has one axis"}
    | {"return costs": A_LIST},
}


@pytest.mark.parametrize("name", THROUGH_THE_HOST)
def test_a_trip_through_the_host_is_named_and_earns_nothing(name):
    for source in THROUGH_THE_HOST[name]:
        verdict = mark_function(sheet(LESSON, name, "visible"), answer(LESSON, name, source))
        assert (verdict.score, verdict.problem.mistake) == (0, "through-the-host"), source


def test_the_numbers_in_the_prose():
    text, patients = prose(LESSON), data.diabetes()
    speed_tests = [
        exercise.speed_test for exercise in exercises(LESSON).values() if exercise.speed_test
    ]
    (table, _, _, steps), (points, _), (same_table, _, lams, folds) = (
        speed_test.args for speed_test in speed_tests
    )
    (top, _), (half, share) = speed_tests[0].tiers.items()
    assert (
        same_table == table
        and share == 0.5
        and all(r.tiers == speed_tests[0].tiers for r in speed_tests)
    )
    size = f"{table.rows:,} rows of {table.columns} features"
    for phrase in (
        f"our {len(patients.t)} patients",
        f"Within {top} times the time",
        f"within {half} times half",
        f"{steps} steps on {size}",
        f"{points.rows:,} rows and {points.columns} columns",
        f"fill {4 * points.rows**2 * points.columns / 1e9:.0f} GB",
        f"only {4 * points.rows**2 / 1e6:.0f} MB",
        f"{folds.count} folds and {len(lams.values)} values of $\\lambda$, on {size}",
        f"{gpu.CPU_RATE * gpu.LAUNCH_SECONDS:,.0f} entries",
        f"is {gpu.GPU_RATE / gpu.CPU_RATE:.0f} times as fast",
        f"has {len(patients.t) * 55:,} entries",
        f"make {500_000 * 55 / 1e6} million",
    ):
        assert phrase in text
    small, large = (np.divide(*gpu.model_seconds(55 * n, 100)) for n in (442, 500_000))
    assert small < 1 < large
    assert 1.9 < np.divide(*gpu.model_seconds(1e12, 1)) < 2
    assert np.divide(*gpu.model_seconds(1e5, 1000)) == pytest.approx(1, abs=0.02)


def test_float32_stops_near_seven_digits_and_chooses_the_same_lambda():
    patients, own = data.diabetes(), solved(LESSON)
    X, t = linlab.standardize(patients.X, patients.X), patients.t
    three = X[:, [patients.names.index(name) for name in ("bmi", "bp", "ltg")]]
    least = linlab.cost(three, t, *linlab.fit_linear(three, t))
    costs = own["gradient_descent"](three.astype("f4"), t.astype("f4"), 0.5, 70)[2]
    assert 1e-8 < abs(costs[30:].astype(float) / least - 1).max() < 1e-6
    assert gpu.gap_in_float64(own["gradient_descent"], three, t, 20, least) > 1e-9
    assert gpu.gap_in_float64(own["gradient_descent"], three, t, 50, least) < 1e-12
    first, second = np.triu_indices(10, k=1)
    arrays = np.c_[X, X[:, first] * X[:, second]], t, np.geomspace(1e-3, 10, 25)
    folds = np.array_split(np.random.default_rng(0).permutation(len(t)), 5)
    tables = [own["ridge_cv_costs"](*(a.astype(d) for a in arrays), folds) for d in ("f4", "f8")]
    assert arrays[0].shape[1] == 55
    assert linlab.select_average(tables[0]) == linlab.select_average(tables[1])


def test_at_calendar_years_float32_keeps_one_digit_of_a_distance_at_most():
    distances = solved(LESSON)["squared_distances"]
    assert gpu.distance_errors(distances, np.float32, np.array([2000.0]))[0] > 0.03


@pytest.mark.parametrize(
    ("study", "low", "high"), [(data.diabetes, 0, 1e-3), (data.breast_cancer, 2e-3, 0.3)]
)
def test_centred_float32_weights_are_spoilt_by_collinearity_but_predict_well(study, low, high):
    X, t = study().X, study().t
    short, long = (solved(LESSON)["covariance"](np.c_[X, t].astype(d)) for d in ("f4", "f8"))
    assert abs((short - long) / np.sqrt(np.outer(long.diagonal(), long.diagonal()))).max() < 1e-5
    rough, w = (np.linalg.solve(C[:-1, :-1], C[:-1, -1]) for C in (short, long))
    assert low < abs(rough / w - 1).max() < high
    assert abs((X - X.mean(axis=0)) @ (rough - w)).max() < 0.005 * t.std()
    condition = float(f"{np.linalg.cond(np.corrcoef(X.T)):.2g}")
    assert f"about {condition:,.0f} for the" in prose(LESSON)


def test_honest_ways_to_the_questions_on_ones_own_computer_agree():
    questions = exercises(LESSON)
    for student in range(300):
        computer, stopwatch, times = own = sample_for(student, questions["my_speed_up"].sample)
        cpu, card, transfer, launch, steps = computer.values()
        entries = questions["my_break_even"](own)
        on_the_card = entries / transfer + steps * (launch + entries / card)
        assert entries > 0 and steps * entries / cpu == pytest.approx(on_the_card)
        for duration in stopwatch[1:, 2] - stopwatch[1:, 0]:
            assert 900 / duration == pytest.approx(questions["my_speed_up"](own), rel=0.01)
        assert np.diff(times).min() > 0
        assert questions["my_lost_readings"](own) == 300 - len(set(times.astype("f4")))
