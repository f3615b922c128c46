"""Other answers to the lesson's exercises, and the numbers in its prose."""

import numpy as np
from course_tools import exercises, prose, solved

import linlab
from linlab_kit import data
from linlab_kit.figures.gradient_descent import BEST, simulated_drug_levels
from linlab_kit.samples import sample_for

LESSON = "04_gradient_descent"


def labelled(drawing):
    return f"def plot_excess(costs, least):\n plt.xlabel('step')\n plt.ylabel('J')\n {drawing}"


RIGHT = {
    "plot_excess": [
        labelled("plt.semilogy(costs - least, 'o-'); plt.show()"),
        labelled("plt.plot(range(len(costs)), [c - least for c in costs]); plt.yscale('log')"),
        """
        def plot_excess(costs, least):
            _, axes = plt.subplots()
            axes.plot(abs(least - costs), label="my run")
            axes.set(yscale="log", xlabel="steps taken", ylabel="excess", title="Descent")
        """,
    ],
    "drug_gradient": [
        """
        def drug_gradient(x, t, a, k):
            y = a / np.exp(k * x)
            return [(y - t) @ np.exp(-k * x) / len(x), (t - y) @ (x * y) / len(x)]
        """,
        """
        def drug_gradient(x, t, a, k):
            def f(p):
                return np.mean((p[0] * np.exp(-p[1] * x) - t) ** 2) / 2
            return numerical_gradient(f, np.array([a, k]))
        """,
        """
        def drug_gradient(x, t, a, k):
            terms = [u * broken_gradient(u, v, a, k)[1] for u, v in zip(x, t)]
            return broken_gradient(x, t, a, k)[0], sum(terms) / len(terms)
        """,
    ],
    "cost_gradient": [
        """
        def cost_gradient(X, t, w, b):
            r = [sum(x * v for x, v in zip(row, w)) + b - u for row, u in zip(X, t)]
            return [sum(x * e for x, e in zip(c, r)) / len(r) for c in X.T], sum(r) / len(r)
        """,
        """
        def cost_gradient(X, t, w, b):
            A = np.c_[np.ones(len(X)), X]
            both = (A.T @ A @ np.r_[b, w] - A.T @ t) / len(X)
            return both[1:], both[0]
        """,
        "lambda X, t, w, b: [(X.T * (X @ w + b - t)).mean(1), X.mean(0) @ w + b - t.mean()]",
    ],
    "numerical_gradient": [
        """
        def numerical_gradient(f, w, h=1e-6):
            w, slopes = np.asarray(w, float), []
            for j, old in enumerate(w.tolist()):
                w[j] = old + h
                above = f(w)
                w[j] = old - h
                slopes.append((above - f(w)) / 2 / h)
                w[j] = old
            return slopes
        """,
        """
        def numerical_gradient(f, w, h=1e-6):
            w, slopes = w.astype(float), np.empty(len(w))
            for j in range(len(w)):
                w[j] += h
                above = f(w)
                w[j] -= 2 * h
                slopes[j] = (above - f(w)) / (2 * h)
                w[j] += h
            return slopes
        """,
        """
        def numerical_gradient(f, w, h=1e-6):
            up, down = (np.apply_along_axis(f, 1, w + s * np.eye(w.size)) for s in (h, -h))
            return 0.5 * (up - down) / h
        """,
    ],
    "gradient_step": [
        "lambda X, t, w, b, a: [p - a * g for p, g in zip((w, b), cost_gradient(X, t, w, b))]",
        """
        def gradient_step(X, t, w, b, alpha):
            new_w, new_b = list(w), b
            for row, target in zip(X, t):
                pull = alpha * (target - row @ w - b) / len(t)
                new_w, new_b = [v + pull * x for v, x in zip(new_w, row)], new_b + pull
            return new_w, new_b
        """,
        """
        def gradient_step(X, t, w, b, alpha):
            A, both = np.c_[X, np.ones(len(X))], np.append(w, b)
            both = both - alpha / len(X) * (A @ both - t) @ A
            return both[:-1], both[-1]
        """,
    ],
    "gradient_descent": [
        """
        def gradient_descent(X, t, alpha, steps):
            X, t, n = X.tolist(), t.tolist(), len(t)
            w, b, costs = [0] * len(X[0]), 0, []
            while True:
                r = [sum(x * v for x, v in zip(row, w)) + b - u for row, u in zip(X, t)]
                costs.append(sum(e**2 for e in r) / (2 * n))
                if len(costs) > steps:
                    return w, b, costs
                w = [v - alpha * sum(x * e for x, e in zip(c, r)) / n for v, c in zip(w, zip(*X))]
                b -= alpha * sum(r) / n
        """,
        """
        def gradient_descent(X, t, alpha, steps):
            A = np.c_[np.ones(len(X)), X]
            path = np.zeros((steps + 1, A.shape[1]))
            for k in range(steps):
                path[k + 1] = path[k] - alpha / len(t) * (A.T @ A @ path[k] - A.T @ t)
            return path[-1, 1:], path[-1, 0], np.mean((path @ A.T - t) ** 2, axis=1) / 2
        """,
        """
        def gradient_descent(X, t, alpha, steps):
            w, b, costs = np.zeros(X.shape[1]), 0, np.empty(steps + 1)
            for k in range(steps):
                costs[k] = cost(X, t, w, b)
                dw, db = cost_gradient(X, t, w, b)
                w -= alpha * dw
                b -= alpha * db
            costs[-1] = cost(X, t, w, b)
            return w, b, costs
        """,
    ],
}


def descent_that_stops_if(condition):
    return f"""
        def gradient_descent(X, t, alpha, steps):
            w, b = np.zeros(X.shape[1]), 0.0
            costs = [cost(X, t, w, b)]
            for _ in range(steps):
                w, b = gradient_step(X, t, w, b, alpha)
                costs.append(cost(X, t, w, b))
                if {condition}:
                    break
            return w, b, costs
        """


def differences(step="h", default=1e-6):
    return f"""
        def numerical_gradient(f, w, h={default}):
            return [(f(w + e) - f(w - e)) / (2 * e.sum()) for e in {step} * np.eye(len(w))]
        """


WRONG = {
    "plot_excess": [
        "lambda costs, least: plt.semilogy(costs - least)",
        labelled("plt.plot(costs - least)"),
        labelled("plt.loglog(costs - least)"),
        labelled("plt.semilogy(costs / least)"),
    ],
    "drug_gradient": [
        "lambda x, t, a, k: broken_gradient(x, t, a, k)",
        "lambda x, t, a, k: np.multiply(broken_gradient(x, t, a, k), [1, x.mean()])",
        "lambda x, t, a, k: broken_gradient(x, t, a, k)[::-1]",
    ],
    "cost_gradient": [
        "lambda X, t, w, b: (X.mean(0) * np.mean(X @ w + b - t), np.mean(X @ w + b - t))",
        "lambda X, t, w, b: (np.squeeze((X @ w + b - t) @ X / len(t)), np.mean(X @ w + b - t))",
        "lambda X, t, w, b: ((X @ w + b - t) @ X / max(X.shape), np.mean(X @ w + b - t))",
        "lambda X, t, w, b: ((X @ w + b - t) @ X / len(t), b - t.mean())",
        """
        def cost_gradient(X, t, w, b):
            dw = np.zeros_like(w)
            dw[:] = (X @ w + b - t) @ X / len(t)
            return dw, np.mean(X @ w + b - t)
        """,
    ],
    "numerical_gradient": [
        differences(default=1e-5),
        differences(default=1e-7),
        differences(step="h * w"),
        differences(step="h / 2"),
        differences(step="min(h, 1e-3)"),
        "lambda f, w, h=1e-6: [f(w + 1j * h * e).imag / h for e in np.eye(len(w))]",
        """
        def numerical_gradient(f, w, h=1e-6):
            w, slopes = np.asarray(w, float), []
            for j in range(len(w)):
                w[j] += h
                above = f(w)
                w[j] -= 2 * h
                slopes.append((above - f(w)) / (2 * h))
                w[j] += h
            return slopes
        """,
        """
        def numerical_gradient(f, w, h=1e-6):
            w, slopes = w.astype(float), []
            for j in range(len(w)):
                w[j] += h
                above = f(w)
                w[j] -= 2 * h
                slopes.append((above - f(w)) / (2 * h))
            return slopes
        """,
    ],
    "gradient_step": [
        """
        def gradient_step(X, t, w, b, alpha):
            dw, db = cost_gradient(X, t, w, b)
            w = np.asarray(w, float)
            w -= alpha * dw
            return w, b - alpha * db
        """,
        """
        def gradient_step(X, t, w, b, alpha):
            dw, db = cost_gradient(X, t, w, b)
            w = w.copy()
            w -= alpha * dw
            return w, b - alpha * db
        """,
    ],
    "gradient_descent": [
        descent_that_stops_if("costs[-1] > costs[-2] * 1.01"),
        descent_that_stops_if("costs[-1] > 1e100"),
        descent_that_stops_if("not np.isfinite(costs[-1])"),
        descent_that_stops_if("0 < abs(costs[-1] - costs[-2]) < 1e-12"),
        descent_that_stops_if("costs[-1] == 0"),
        descent_that_stops_if("len(costs) > 50"),
        descent_that_stops_if("False").replace("range(steps)", "range(max(steps, 1))"),
        descent_that_stops_if("False").replace("b, costs", "b, np.array(costs, t.dtype)"),
    ],
}

# Changed lines that pass, and why each is still right.
A_LIST = "a list is as good as an array"
EQUIVALENT = {
    "cost_gradient": {
        "return (X.T @ residuals / len(X), np.mean(residuals))": "X and t have the same length"
    },
    "numerical_gradient": {
        "return [(f(w + nudge) - f(w - nudge)) / (2 * h) for nudge in nudges]": A_LIST
    },
    "gradient_descent": {"return (w, b, costs)": A_LIST},
}


def test_the_numbers_in_the_prose():
    patients, text = data.diabetes(), prose(LESSON)
    bmi, t = patients.columns("bmi"), patients.t
    X, w = np.array([[8, 0, 3, 0], [6, -1, 5, 3], [2, 5, -2, 1]]), np.array([0.2, 1, 0.5, 1])
    small = (X, np.array([0.2, 4, 0]), w, 0)
    dw, db = linlab.cost_gradient(*small)
    (cube,) = linlab.numerical_gradient(lambda w: w[0] ** 3, np.array([2]), 1)
    for phrase in (
        f"through {len(t)} patients",
        "residuals $({:.1f}, {:.1f}, {:.1f})$".format(*(X @ w - small[1])),
        f"/3 = {dw[0]:.4f}$",
        f"10/3 = {db:.4f}$",
        f"/2 = {cube:g}$",
        f"{dw[0]:.4f} becomes {linlab.gradient_step(*small, 0.01)[0][0]:.4f}",
        f"puts it at {linlab.cost(bmi, t, *linlab.fit_linear(bmi, t)):.0f}.",
        f"least cost, {linlab.gradient_descent((bmi - 22) / 5, t, 0.3, 40)[2][-1]:.0f},",
        f"levels off near {round(linlab.gradient_descent(bmi, t, 0.001, 40)[2][-1], -1):.0f},",
    ):
        assert phrase in text


def test_the_star_is_the_best_line_and_the_slider_passes_the_limit():
    patients = data.diabetes()
    X = (patients.columns("bmi") - 22) / 5
    assert np.allclose(np.hstack(linlab.fit_linear(X, patients.t)), BEST, atol=0.01)
    assert 0.85 < linlab.max_learning_rate(linlab.add_bias_column(X)) < 0.95


def test_descent_finds_the_drugs_parameters():
    hours, readings = simulated_drug_levels()

    def cost(w):
        return np.mean((w[0] * np.exp(-w[1] * hours) - readings) ** 2) / 2

    def descended(w, gradient, steps):
        for _ in range(steps):
            w = w - 0.1 * gradient(w)
        return w

    w = descended(np.ones(2), lambda w: linlab.numerical_gradient(cost, w), 500)
    assert np.allclose(w, [4, 0.5], rtol=0.05)
    w = descended(w, lambda w: linlab.numerical_gradient(cost, w), 3000)
    reasons = str(exercises(LESSON)["more_steps"].sheet_for("example"))
    assert "a = {:.2f} and k = {:.3f}".format(*w) in reasons and cost(w) < cost([4, 0.5])
    broken = solved(LESSON)["broken_gradient"]
    w = descended(np.ones(2), lambda w: np.array(broken(hours, readings, *w)), 500)
    assert cost(w) < cost([1, 1]) / 2


def test_the_run_on_bmi_as_measured_stalls_while_the_other_falls_by_a_fixed_share():
    patients = data.diabetes()
    bmi, t = patients.columns("bmi"), patients.t
    least = linlab.cost(bmi, t, *linlab.fit_linear(bmi, t))
    assert linlab.gradient_descent(bmi, t, 0.001, 40)[2][-1] - least > 100
    excess = linlab.gradient_descent((bmi - 22) / 5, t, 0.3, 40)[2][10:] - least
    assert np.allclose(excess[1:] / excess[:-1], excess[-1] / excess[-2], rtol=1e-3)


def test_a_students_own_working_gives_the_marked_answers():
    marked, answers = exercises(LESSON), solved(LESSON)
    for student in ("ab1", "ab2", "ab3", "ab4"):
        mine = sample_for(student, marked["steps_needed"].sample)
        X = (mine.columns("bmi") - 22) / 5
        w, b = answers["gradient_step"](X, mine.t, np.array([51]), 107, 0.5)
        assert np.isclose(marked["one_step_change"](mine), w[0] * 2 + b - (51 * 2 + 107))
        costs = answers["gradient_descent"](X, mine.t, 0.01, 5000)[2]
        assert marked["steps_needed"](mine) == np.argmax(costs <= 1.01 * costs[-1])
