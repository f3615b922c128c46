"""Other answers to the lesson's exercises, and the numbers in its prose."""

import numpy as np
import pytest
from course_tools import answer, exercises, notebook, prose, sheet
from scipy import stats

import linlab
from linlab_kit import data
from linlab_kit.figures import uncertainty as show
from linlab_kit.marking.verdict import mark_function
from linlab_kit.samples import sample_for

LESSON = "14_uncertainty"


def errors_from(diagonal):
    return f"""
        def standard_errors(X, t):
            A = add_bias_column(X)
            b, *w = np.sqrt(noise_variance(X, t) * {diagonal})
            return w, b
        """


def coverage_if(test):
    return f"""
        def coverage(x, studies, true_w, multiplier):
            X = x.reshape(-1, 1)
            w = np.array([fit_linear(X, t)[0][0] for t in studies])
            se = np.array([standard_errors(X, t)[0][0] for t in studies])
            return np.mean({test})
        """


def forest_by(*lines):
    body = "".join(f"\n    {line}" for line in lines)
    return f"def plot_forest(w, errors, names, multiplier):\n    m = multiplier * errors{body}"


def predictions_with(h):
    return f"""
        def prediction_errors(X, t, X_new):
            A, new = add_bias_column(X), add_bias_column(X_new)
            G, s = np.linalg.inv(A.T @ A), noise_variance(X, t) ** 0.5
            h = {h}
            return s * np.sqrt(h), s * np.sqrt(1 + h)
        """


RIGHT = {
    "noise_variance": [
        "lambda X, t: np.linalg.lstsq(add_bias_column(X), t)[1][0] / (len(t) - len(X.T) - 1)",
        "lambda X, t: np.var(t - X @ fit_linear(X, t)[0], ddof=X.shape[1] + 1)",
        """
        def noise_variance(X, t):
            A = add_bias_column(X)
            return float(t @ t - t @ A @ np.linalg.inv(A.T @ A) @ A.T @ t) / (len(A) - len(A.T))
        """,
    ],
    "standard_errors": [
        errors_from("np.linalg.inv(A.T @ A).diagonal()"),
        errors_from("np.sum(np.linalg.pinv(A) ** 2, axis=1)"),
        errors_from("np.sum(np.linalg.inv(np.linalg.qr(A)[1]) ** 2, axis=1)"),
        """
        def standard_errors(X, t):
            mean = X.mean(axis=0)
            C = noise_variance(X, t) * np.linalg.inv((X - mean).T @ (X - mean))
            return np.diag(np.sqrt(C)), np.sqrt(noise_variance(X, t) / len(t) + mean @ C @ mean)
        """,
    ],
    "coverage": [
        coverage_if("(w - multiplier * se < true_w) & (true_w < w + multiplier * se)"),
        coverage_if("((w - true_w) / se) ** 2 <= multiplier**2"),
        coverage_if("1 - (abs(true_w - w) > multiplier * se)"),
    ],
    "plot_forest": [
        forest_by(
            "plt.errorbar(w, names, xerr=m, fmt='s', capsize=4)",
            "plt.axvline(0, linestyle='--')",
            "plt.gca().invert_yaxis()",
            "plt.xlabel('weight')",
            "plt.show()",
        ),
        forest_by(
            "figure, axes = plt.subplots()",
            "axes.hlines(range(len(w)), w - m, w + m)",
            "axes.scatter(w, range(len(w)))",
            "axes.vlines(0, -1, len(w))",
            "axes.set(xlabel='weight', title='A forest')",
            "return figure",
        ),
        forest_by(
            "for j in range(len(w)):",
            "    plt.plot([w[j] - m[j], w[j] + m[j]], [j, j], 'k')",
            "    plt.plot(w[j], j, 'o')",
            "plt.plot([0, 0], [-0.5, len(w) - 0.5])",
            "plt.xlabel('weight')",
        ),
    ],
    "bootstrap_weights": [
        "lambda X, t, samples: [fit_linear(X[rows], t[rows])[0] for rows in samples]",
        """
        def bootstrap_weights(X, t, samples):
            return (np.linalg.pinv(add_bias_column(X)[samples]) @ t[samples][..., None])[:, 1:, 0]
        """,
        """
        def bootstrap_weights(X, t, samples):
            A, W = add_bias_column(X), np.zeros((len(samples), X.shape[1]))
            for k in range(len(samples)):
                counted = A.T * np.bincount(samples[k], minlength=len(t))
                W[k] = np.linalg.solve(counted @ A, counted @ t)[1:]
            return W
        """,
    ],
    "prediction_errors": [
        predictions_with("np.diag(new @ G @ new.T)"),
        predictions_with("np.einsum('mi,ij,mj->m', new, G, new)"),
        predictions_with("np.sum((new @ np.linalg.pinv(A)) ** 2, axis=1)"),
    ],
}

WRONG = {
    "noise_variance": [
        "lambda X, t: np.var(t - X @ fit_linear(X, t)[0], ddof=2)",
        "lambda X, t: np.var(t, ddof=X.shape[1] + 1)",
    ],
    "standard_errors": [
        errors_from("np.linalg.inv(A.T @ A)[0]"),
        errors_from("np.r_[1 / len(t), 1 / (len(t) * X.var(axis=0))]"),
    ],
    "coverage": [
        coverage_if("true_w - w <= multiplier * se"),
        coverage_if("abs(w - true_w) <= 1.96 * se"),
        coverage_if("abs(w - true_w) <= multiplier * se[0]"),
        coverage_if("abs(w - true_w) <= multiplier * w.std()"),
    ],
    "plot_forest": [
        forest_by("plt.errorbar(w, names, xerr=m, fmt='o')", "plt.axvline(0)"),
        forest_by("plt.errorbar(w, names, xerr=m, fmt='o')", "plt.axhline(0)", "plt.xlabel('w')"),
        forest_by("plt.plot(w, names, 'o')", "plt.axvline(0)", "plt.xlabel('w')"),
        forest_by(
            "plt.errorbar(w, names, xerr=2 * errors, fmt='o')", "plt.axvline(0)", "plt.xlabel('w')"
        ),
    ],
    "bootstrap_weights": [
        "lambda X, t, samples: np.squeeze([fit_linear(X[k], t[k])[0] for k in samples])",
        "lambda X, t, samples: np.array([fit_linear(X[k], t[k])[0] for k in samples], X.dtype)",
    ],
    "prediction_errors": [
        predictions_with("new**2 @ np.diag(G)"),
        predictions_with("np.squeeze(np.diag(new @ G @ new.T))"),
        predictions_with("1 / len(t) + np.sum((X_new - X.mean(0)) ** 2 / X.var(0), 1) / len(t)"),
    ],
}

# Changed lines that pass, and why each is still right.
EQUIVALENT = {
    "coverage": {
        "if abs(w[0] - true_w) < multiplier * errors[0]:": "no interval ends just at the truth",
        "if abs(w[-1] - true_w) <= multiplier * errors[0]:": "there is one weight",
        "if abs(w[0] - true_w) <= multiplier * errors[-1]:": "there is one weight",
    },
    "plot_forest": {
        "heights = np.arange(len(errors))": "they have the same length",
        "heights = np.arange(len(names))": "they have the same length",
        "plt.axvline(0)": "colours are free",
        "plt.yticks(heights, w)": "the names are not marked, as the exercise says",
        "plt.yticks(heights, errors)": "the names are not marked, as the exercise says",
    },
    "bootstrap_weights": {"return weights": "a list of rows is as good as an array"},
}


def test_the_draft_in_the_text_is_recognised():
    (draft,) = (c.source for c in notebook(LESSON).cells if "def draft" in c.source)
    source = draft.split("```")[1].removeprefix("python").replace("def draft", "def coverage")
    verdict = mark_function(
        sheet(LESSON, "coverage", "visible"), answer(LESSON, "coverage", source)
    )
    assert (verdict.score, verdict.problem.mistake) == (0, "draft-unchanged")


def test_the_examples_by_hand():
    X, t, text = np.array([[0], [1], [2]]), np.array([1, 2, 6]), prose(LESSON)
    (w,), b = linlab.fit_linear(X, t)
    (of_w,), of_b = linlab.standard_errors(X, t)
    (mean,), (new,) = linlab.prediction_errors(X, t, np.array([[1]]))
    for phrase in (
        "${:g}x + {:g}$, with residuals $({:g}, {:g}, {:g})$".format(w, b, *(w * X[:, 0] + b - t)),
        f"$s^2 = {linlab.noise_variance(X, t):g}$",
        f"= {of_w:.3f}$, and the bias's is {of_b:.3f}",
        "the slopes {:g} and {:g}".format(
            *linlab.bootstrap_weights(X, t, np.array([[0, 0, 2], [1, 2, 2]]))[:, 0]
        ),
        f"they are {mean:.3f} and {new:.3f}",
    ):
        assert phrase in text


def test_the_numbers_about_the_patients():
    patients, text = data.diabetes(), prose(LESSON)
    X, t = patients.columns("bmi"), patients.t
    (w,), b = linlab.fit_linear(X, t)
    (error,), _ = linlab.standard_errors(X, t)
    mean, new = 2 * np.array(linlab.prediction_errors(X, t, np.array([[30], [X.min()]])))
    assert w * X.min() + b - new[1] < 0 < t.min()
    y, later = show.held_back(linlab.fit_linear, patients)
    predicted, worst = show.fifths(y)[-1], show.fifths(later)[-1]
    assert all(abs(np.mean(y[group] - later[group])) < 12 for group in show.fifths(y))
    s = np.sqrt(linlab.noise_variance(X, t))
    for phrase in (
        f"goes with {w:.1f} more points",
        rf"${s:.1f} / (\sqrt{{{len(t)}}} \times {X.std():.2f}) = {error:.2f}$",
        f"from {w - 2 * error:.1f} to {w + 2 * error:.1f}",
        rf"${30 * w + b:.0f} \pm {mean[0]:.0f}$, but one patient's is $189 \pm {new[0]:.0f}$",
        f"predicted {y[predicted].mean():.0f}, and scored {later[predicted].mean():.0f}",
        f"scored {later[worst].mean():.0f}, but was predicted only {y[worst].mean():.0f}",
        rf"$w^* = {show.TRUE_W:g}$, $b^* = {show.TRUE_B:g}$ and $\sigma = {show.SIGMA:g}$",
    ):
        assert phrase in text


def test_six_of_the_ten_intervals_include_zero():
    patients, text = data.diabetes(), prose(LESSON).replace("−", "-")
    X = patients.X / patients.X.std(axis=0)
    w, errors = linlab.fit_linear(X, patients.t)[0], linlab.standard_errors(X, patients.t)[0]
    assert np.sum(abs(w) < 2 * errors) == 6
    for j in map(patients.names.index, ("age", "tc")):
        assert f"about {w[j] - 2 * errors[j]:.0f} to {w[j] + 2 * errors[j]:.0f}" in text


def test_the_multipliers_and_coverages_are_those_of_students_distribution():
    text = prose(LESSON)
    multipliers = stats.t.ppf(0.975, [3, 10, 30, 60, 10**6])
    assert " | ".join(f"{each:.2f}" for each in multipliers) in text
    assert stats.t.ppf(0.975, 57) == pytest.approx(2, abs=0.005)
    of_five = 2 * stats.t.cdf(2, 3) - 1
    assert f"only {of_five:.0%} in the long run" in text
    simulated = answer(LESSON, "coverage")(*show.simulated_studies(5), show.TRUE_W, 2)
    assert simulated == pytest.approx(of_five, abs=0.035)
    reasons = sheet(LESSON, "interval_means", "visible").hints
    assert f"about {2 * stats.norm.cdf(2 / np.sqrt(2)) - 1:.0%}" in reasons["option-b"]


def test_the_bootstrap_agrees_with_the_formula_for_the_patients_but_not_the_households():
    def ratio(X, t):
        samples = np.random.default_rng(0).integers(0, len(t), (1000, len(t)))
        return linlab.bootstrap_weights(X, t, samples).std() / linlab.standard_errors(X, t)[0][0]

    patients, households = data.diabetes(), data.engel()
    assert 0.85 < ratio(patients.columns("bmi"), patients.t) < 1.15
    assert 3 < ratio(households.X, households.t) < 4
    assert f"are {len(households.t)} Belgian households" in prose(LESSON)


def test_rounded_answers_pass_on_any_sample_with_two_or_the_exact_multiplier():
    questions = exercises(LESSON)
    for student in map("student{}".format, range(40)):
        clinic = sample_for(student, questions["own_lower_end"].sample)
        A, new = linlab.add_bias_column(clinic.columns("bmi", "bp")), np.array([1, 35, 110])
        fit, (squares,), *_ = np.linalg.lstsq(A, clinic.t)
        C = squares / 57 * np.linalg.inv(A.T @ A)
        for multiplier in (2, stats.t.ppf(0.975, 57)):
            reach = 10 * multiplier * np.sqrt(C[2, 2])
            top = new @ fit + multiplier * np.sqrt(new @ C @ new + squares / 57)
            for name, typed in (
                ("own_lower_end", round(10 * fit[2] - reach, 1)),
                ("own_worst_case", round(top)),
                ("own_study_size", np.ceil(60 * (reach / 4) ** 2)),
            ):
                verdict = mark_function(questions[name].sheet_for(student), typed.__float__)
                assert verdict.score == 2, (student, name)
