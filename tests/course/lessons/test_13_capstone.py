"""Other answers to the lesson's exercise, the tiers that methods reach, and the prose's numbers."""

import io

import numpy as np
import pytest
from course_tools import answer, bare_sheet, exercises, notebook, prose, sheet, solved

import linlab
from linlab_kit import data
from linlab_kit.figures.capstone import example_csv, practice_cohort, read_table, small_cohort
from linlab_kit.marking.verdict import mark_function
from linlab_kit.samples import sample_for

LESSON = "13_capstone"


def on_basis(columns, lam=1e-3):
    """An answer that fits ridge to these functions of the standardised columns Z."""
    return f"""
    import linlab
    def fit_predict(X_train, t_train, X_test):
        scaled = (linlab.standardize(X_train, X) for X in (X_train, X_test))
        train, test = (np.hstack({columns}) for Z in scaled)
        return test @ (fit := linlab.fit_ridge(train, t_train, {lam}))[0] + fit[1]
    """


def validated(columns, lams="np.geomspace(1e-3, 10, 5)", folds=5, used=None):
    """The same, with λ chosen on the first `used` of the folds."""
    return f"""
    import linlab
    def fit_predict(X_train, t_train, X_test):
        scaled = (linlab.standardize(X_train, X) for X in (X_train, X_test))
        train, test = (np.hstack({columns}) for Z in scaled)
        lams, rng = np.array({lams}), np.random.default_rng(1)
        folds = linlab.kfold_indices(len(train), {folds}, rng)
        best = linlab.select_average(linlab.ridge_cv_costs(train, t_train, lams, folds)[:{used}])
        return linlab.predict(test, *linlab.fit_ridge(train, t_train, lams[best]))
    """


UNPENALISED = """
def fit_predict(X_train, t_train, X_test):
    def design(X):
        return np.array([[1, *row, *(x * x for x in row)] for row in X.tolist()])
    return list(design(X_test) @ np.linalg.lstsq(design(X_train), t_train)[0])
"""

# Each chooses its penalty by validation, and none looks at the size of the study.
RIGHT = {
    "fit_predict": [
        validated("[Z**k for k in range(1, 6)]"),
        validated("[Z, Z**2, Z**3]", folds=10),
        validated("[Z, Z**2]", lams=[1e-4, 1e-3, 1e-2, 1e-1]),
        validated("[Z, Z**2]", folds=4, used=1),
        validated("[np.exp(-((Z - c) ** 2) / 2) for c in range(-2, 3)]"),
        validated("[Z, *(np.maximum(Z - knot, 0) for knot in (-1, 0, 1))]"),
        validated("[Z, *(Z[:, j:] * Z[:, [j]] for j in range(Z.shape[1]))]"),
        """
        import linlab
        def fit_predict(X_train, t_train, X_test):
            scaled = (linlab.standardize(X_train, X) for X in (X_train, X_test))
            train, test = (np.hstack([Z, Z**2 - 1]) for Z in scaled)
            def lasso(F, t, lam):
                w, b = np.zeros(F.shape[1]), t.mean()
                for _ in range(100):
                    residual = F @ w + b - t
                    w, b = w - 0.2 * F.T @ residual / len(F), b - 0.2 * residual.mean()
                    w = np.sign(w) * np.maximum(abs(w) - 0.2 * lam, 0)
                return w, b
            def error(lam):
                outs = [np.arange(len(train)) % 3 == k for k in range(3)]
                fits = [lasso(train[~out], t_train[~out], lam) for out in outs]
                return sum(linlab.cost(train[o], t_train[o], *f) for o, f in zip(outs, fits))
            return linlab.predict(test, *lasso(train, t_train, min([0.1, 1, 10], key=error)))
        """,
        """
        def fit_predict(X_train, t, X_test):
            Z, Z_test = ((X - X_train.mean(0)) / X_train.std(0) for X in (X_train, X_test))
            K, K_test = (np.exp(-((A[:, None] - Z) ** 2) / 2).sum(2) for A in (Z, Z_test))
            inverses = [np.linalg.inv(K + shift * np.eye(len(t))) for shift in (0.1, 1, 10)]
            best = min(inverses, key=lambda G: np.sum((G @ (t - t.mean()) / G.diagonal()) ** 2))
            return K_test @ best @ (t - t.mean()) + t.mean()
        """,
    ],
    "quarter_residuals": [
        """
        group = np.digitize(second_new, np.percentile(second_new, [25, 50, 75]))
        quarter_residuals = [np.mean((second_new - second_t)[group == g]) for g in range(4)]
        """,
        """
        pairs = np.array(sorted(zip(second_new, second_t))).reshape(4, -1, 2).mean(axis=1)
        quarter_residuals = pairs[:, 0] - pairs[:, 1]
        """,
        """
        quarter_residuals = np.zeros(4)
        for place, row in enumerate(second_new.argsort()):
            size = len(second_t) // 4
            quarter_residuals[place // size] += (second_new[row] - second_t[row]) / size
        """,
    ],
}

QUARTERS = "quarter_residuals = {}.reshape(4, {}).mean(axis=1)"
WRONG = {
    "quarter_residuals": [
        QUARTERS.format("np.sort(second_new - second_t)", -1),
        QUARTERS.format("(second_new - second_t)[np.argsort(-second_new)]", -1),
        QUARTERS.format("abs(second_new - second_t)[np.argsort(second_new)]", -1),
    ],
    "fit_predict": [
        UNPENALISED,
        on_basis("[Z, Z**2]", lam=0.01),
        "lambda X, t, X_test: np.resize(t, len(X_test))",
        on_basis("[Z**2]"),
        on_basis("[Z, Z**3]"),
        on_basis("[Z, Z**2]").replace("linlab.standardize(X_train, X)", "X"),
        on_basis("[Z, Z**2]").replace("standardize(X_train, X)", "standardize(X, X)"),
        """
        def fit_predict(X_train, t_train, X_test):
            Z = np.vstack([X_train, X_test])
            Z -= X_train.mean(axis=0)
            design, n = np.c_[np.ones(len(Z)), Z, Z**2], len(t_train)
            return design[n:] @ np.linalg.lstsq(design[:n], t_train)[0]
        """,
    ],
}

FOLDS = "for fold in np.array_split(np.random.default_rng({}).permutation(len({})), {}):"
SOLVE = "w = np.linalg.solve(F.T @ F {}np.eye(F.shape[1]), F.T @ t)"
# Only the held-out error is marked, so these pass by the exercise's own terms. The last two kinds
# are poor methods all the same: the written report is where the choice of λ is marked.
SURVIVORS = {
    "The same rows, or a constant added to every total: the same λ wins.": [
        "total = 1",
        "total = -1",
        FOLDS.format(0, "X_train", 5),
    ],
    "Other folds or another grid of λ, which are as good.": [
        FOLDS.format(0, "t_train", 4),
        FOLDS.format(0, "t_train", 6),
        FOLDS.format(1, "t_train", 5),
        "best = min(np.geomspace(0.001, 9, 9), key=cv_error)",
        "best = min(np.geomspace(0.001, 11, 9), key=cv_error)",
        "best = min(np.geomspace(0.001, 10, 8), key=cv_error)",
        "best = min(np.geomspace(0.001, 10, 10), key=cv_error)",
    ],
    "A shifted column and its square span the same curves, and the features are centred later.": [
        "Z = (np.vstack([X, X_new]) + X.mean(axis=0)) / X.std(axis=0)",
        "Z = np.vstack([X, X_new]) / X.std(axis=0)",
    ],
    "The penalty is fixed or on another scale, and is just strong enough on this small study.": [
        SOLVE.format("+ "),
        SOLVE.format("+ lam * "),
    ],
    "The wrong sign, but the search finds a λ at which that does little harm.": [
        SOLVE.format("- lam * len(t) * "),
    ],
}
EQUIVALENT = {"fit_predict": {line: why for why, lines in SURVIVORS.items() for line in lines}}


@pytest.mark.parametrize(
    ("source", "passed"),
    [
        ("lambda X, t, X_test: np.zeros(len(X_test))", [False, False, False, False]),
        ("lambda X, t, X_test: [np.median(t)] * len(X_test)", [True, False, False, False]),
        (on_basis("[Z]", lam=0.1), [True, True, False, False]),
        (UNPENALISED, [True, True, True, False]),
        (on_basis("[Z, Z**2]", lam=1e-3), [True, True, True, False]),
        (validated("[Z, Z**2]"), [True, True, True, True]),
    ],
    ids=["zero", "median", "linear", "unpenalised", "token penalty", "validated"],
)
def test_a_method_reaches_the_same_tiers_under_every_seed(source, passed):
    function = answer(LESSON, "fit_predict", source)
    for number in range(19):
        assert (
            mark_function(bare_sheet(LESSON, "fit_predict", f"seed {number}"), function).passed
            == passed
        )


def test_the_librarys_answer_reaches_the_top():
    assert (
        mark_function(sheet(LESSON, "fit_predict", "visible"), linlab.fit_predict).problem is None
    )


def test_the_cohorts_are_as_the_lesson_says():
    groups = sheet(LESSON, "fit_predict", "visible").groups
    assert [(group.points, len(group.cases)) for group in groups] == [
        (1, 1),
        (3, 1),
        (2, 3),
        (2, 2),
    ]
    *ordinary, small = (case.args for group in groups for case in group.cases)
    assert all(180 < len(X) < 220 and X.shape[1] in (7, 8) for X, _, _ in ordinary)
    assert small[0].shape == small_cohort()[0].shape == (60, 28)
    for X, _, X_test in [*ordinary, small]:
        assert len(X_test) == 300 and np.sum(np.triu(np.corrcoef(X.T), 1) > 0.999) == 1


def test_the_numbers_in_the_prose_and_the_figures():
    checks = exercises(LESSON)["quarter_residuals"].reference.__globals__
    code = " ".join(cell.source for cell in notebook(LESSON).cells if cell.cell_type == "code")
    patients, practice = data.diabetes(), practice_cohort()
    test, train = np.split(np.random.default_rng(0).permutation(len(patients.t)), [110])
    study, t = (patients.X[train], patients.t[train], patients.X[test]), patients.t[test]
    rehearsal = practice.X[:200], practice.t[:200], practice.X[200:]
    methods = [checks[f"{name}_baseline"] for name in ("mean", "linear", "curved")]
    mean, linear, curved = (f"{linlab.rmse(f(*rehearsal), practice.t[200:]):.1f}" for f in methods)
    assert f'"always the mean": {mean}, "linear fit": {linear}, "curved ridge": {curved}' in code
    assert f"[1.1 * {mean}, ({mean} + {linear}) / 2, ({linear} + {curved}) / 2]" in code
    mean, linear = (f"{linlab.rmse(f(*study), t):.1f}" for f in methods[:2])
    *few, t_more = small_cohort()
    own, unpenalised = solved(LESSON), answer(LESSON, "fit_predict", UNPENALISED)
    guess, plain, best = (
        linlab.rmse(np.array(f(*few)), t_more)
        for f in (methods[0], unpenalised, own["fit_predict"])
    )
    assert f'mean": {guess:.1f}, "squares, with no penalty": {plain:.1f}' in code
    assert f"[1.25 * {guess:.1f}]" in code and best < guess < plain / 1.5
    np.testing.assert_allclose(own["rival_linear"](*study), methods[1](*study))

    outs = [np.arange(len(train)) % 5 == k for k in range(5)]
    X, u = study[:2]
    ours, rivals = (
        [linlab.rmse(own[name](X[~out], u[~out], X[out]), u[out]) for out in outs]
        for name in ("fit_predict", "rival_linear")
    )
    assert round(np.ptp(rivals)) == 4
    assert abs(np.corrcoef(X[:, 1], u)[0, 1]) < 0.05 and abs(linlab.fit_linear(X, u)[0][1]) > 20

    y = solved(LESSON)["fit_predict"](*study)
    redrawn = np.random.default_rng(0).integers(110, size=(2000, 110))
    low, high = np.percentile(np.mean((y - t)[redrawn] ** 2, axis=1) ** 0.5, [2.5, 97.5])
    rival, mine = (own["typical_miss"](v[redrawn], t[redrawn]) for v in (methods[1](*study), y))
    by_target, by_prediction = ((y - t)[np.argsort(key)[-27:]].mean() for key in (t, y))
    assert by_target < -25 and abs(by_prediction) < 15
    for phrase in (
        f"RMSE was {np.mean(ours):.1f}, against {np.mean(rivals):.1f} for",
        "gain on it is {:.1f} to {:.1f},".format(*np.percentile(rival - mine, [2.5, 97.5])),
        f"leaves {len(train)} patients",
        f"correlation of {np.corrcoef(study[0].T)[4, 5]:.2f},",
        f"was {linlab.rmse(y, t):.1f} points",
        f"interval of {low:.1f} to {high:.1f}.",
        f"Guessing the mean gave {mean},",
        f"linear fit gave {linear},",
    ):
        assert phrase in prose(LESSON)


def test_a_linear_models_residuals_arch_over_bmi():
    practice = practice_cohort()
    residuals = linlab.predict(practice.X, *linlab.fit_linear(practice.X, practice.t)) - practice.t
    order = np.argsort(practice.column("bmi"))
    low, middle, high = (residuals[rows].mean() for rows in np.array_split(order, 3))
    assert max(low, high) < 0 < middle


def test_a_real_bootstrap_and_a_fitted_line_answer_the_questions_on_ones_own_sample():
    questions, miss = exercises(LESSON), solved(LESSON)["typical_miss"]
    for student in range(40):
        t, new, old = clinic = sample_for(student, questions["my_least_gain"].sample)
        rows = np.random.default_rng(student).integers(400, size=(5000, 400))
        end = np.percentile(miss(old[rows], t[rows]) - miss(new[rows], t[rows]), 2.5)
        assert abs(end - questions["my_least_gain"](clinic)) < 0.25  # the marking allows 0.35
        assert questions["my_calibration_slope"](clinic) == pytest.approx(np.polyfit(new, t, 1)[0])


def test_text_columns_cost_a_file_no_rows(capsys):
    plain, worded = (read_table(io.StringIO(example_csv(text))) for text in (False, True))
    assert plain.shape == (144, 5) and np.array_equal(worded[:, 2:], plain)
    assert set(worded[:, :2].sum(axis=1)) == {0, 1}
    assert "patient: left out" in capsys.readouterr().out


@pytest.mark.parametrize(
    "content",
    [
        '\ufeffsex,x,site,note,t\r\nf,1.5,1,,2\r\n"m, adult",2,1,,3\r\n'
        "NA,3,1,,4\r\nf,<1,1,,5\r\n\r\n",
        "sex;x;t\nf;1,5;2\nm;2;3\nf;4;",
    ],
)
def test_a_spreadsheets_file_is_read(tmp_path, content):
    (tmp_path / "study.csv").write_bytes(content.encode())
    assert read_table(tmp_path / "study.csv").tolist() == [[0, 1.5, 2], [1, 2, 3]]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "needs a row"),
        ("x,t\n1,2\n3", "Row 3 has 1 cells"),
        ("x,t\n1,a\n2,b\n3,c", "must hold numbers"),
        ("x,t\n1,\n,2", "No row is complete"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(content, words):
    with pytest.raises(ValueError, match=words):
        read_table(io.StringIO(content))
