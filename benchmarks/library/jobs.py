"""What is timed: each job on small, tall and wide simulated data, with its target."""

from functools import partial

import numpy as np
import peers
from timing import Job

import linlab

SHAPES = {"small": (442, 10), "tall": (100_000, 100), "wide": (500, 2_000)}
KERNEL_ROWS = (442, 1_500)
UNEVEN_FOLDS = 1e-3  # see peers.himalaya_cost


def simulate(N, D):
    """Neighbouring columns correlate at 0.7 and have mean 1. Up to 20 of them matter."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, D))
    for j in range(1, D):
        X[:, j] = 0.7 * X[:, j - 1] + (1 - 0.7**2) ** 0.5 * X[:, j]
    w = np.zeros(D)
    w[rng.choice(D, min(20, D // 2), replace=False)] = rng.normal(size=min(20, D // 2))
    return X + 1, X @ w + rng.normal(size=N)


def every_job():
    main = {kind: simulate(*shape) for kind, shape in SHAPES.items()}
    for make in (least_squares, one_fit, ridge_cv, lasso_cv, descent):
        for kind, (X, t) in main.items():
            yield from make(X, t, kind, f"{X.shape[0]:,} x {X.shape[1]:,}")
    for kind in ("small", "tall"):
        yield from error_bars(*main[kind], kind, "{:,} x {:,}".format(*SHAPES[kind]))
    for N in KERNEL_ROWS:
        yield kernel_cv(*simulate(N, 10))


def least_squares(X, t, kind, shape):
    def ours():
        return linlab.fit_linear(X, t)[0]

    target = {"small": 2, "tall": 4, "wide": 3}.get(kind)
    yield Job("least squares", shape, ours, peers.linear_regression(X, t), target)
    yield Job("least squares", shape, ours, peers.lstsq(X, t), 0.7 if kind == "small" else None)


def one_fit(X, t, kind, shape):
    lam = linlab.lasso_max_lambda(X, t) / 20
    fits = {
        "one ridge fit": (lambda: linlab.fit_ridge(X, t, 0.01)[0], peers.ridge(X, t, 0.01)),
        "one lasso fit": (lambda: linlab.fit_lasso(X, t, lam)[0], peers.lasso(X, t, lam)),
    }
    for name, (ours, theirs) in fits.items():
        yield Job(name, shape, ours, theirs, 1, agreement=1e-4)
        if kind == "tall":
            yield Job(name, shape, ours, {"one XᵀX": lambda: X.T @ X}, 1 / 1.5, compare=False)


def error_bars(X, t, kind, shape):
    def errors_alone():
        of_w, of_b = linlab.standard_errors(X, t)
        return np.append(of_b, of_w)

    def with_the_fit():
        return linlab.Regressor().fit(X, t).summary().standard_error

    target = {"small": 4, "tall": 12}[kind]
    yield Job("errors: `standard_errors`", shape, errors_alone, peers.ols(X, t), target, 1e-9)
    yield Job("errors: `fit`, `summary`", shape, with_the_fit, peers.ols(X, t), None, 1e-9)
    same_table = peers.ols(X, t, whole_table=True)
    yield Job("errors: `fit`, `summary`", shape, with_the_fit, same_table, target, 1e-9)
    if kind == "small":
        samples = np.random.default_rng(1).integers(len(t), size=(2000, len(t)))
        ours = partial(linlab.bootstrap_weights, X, t, samples)
        yield Job("errors: 2,000 bootstrap fits", shape, ours, peers.refits(X, t, samples), 8, 1e-9)
    spoiled = t + 20 * (np.arange(len(t)) % 10 == 0)
    huber = peers.huber(X, spoiled, 1.345)
    yield Job("Huber", shape, lambda: linlab.fit_huber(X, spoiled, 1.345)[0], huber, 3)


def ridge_cv(X, t, kind, shape):
    lams, folds = np.geomspace(1e-4, 1e2, 50), folds_for(t, 10)
    yield Job(
        "ridge, 10 folds x 50 λ",
        shape,
        lambda: least_mean(linlab.ridge_cv_costs(X, t, lams, folds)),
        peers.ridge_kfold(X, t, lams, folds),
        target=8,
        agreement=UNEVEN_FOLDS,
    )
    yield Job(
        "ridge leave-one-out, 50 λ",
        shape,
        lambda: least_mean(linlab.ridge_loo_costs(X, t, lams)),
        peers.ridge_loo(X, t, lams),
        target=1.5 if kind == "wide" else 10,
    )


def lasso_cv(X, t, kind, shape):
    """The path ends at 1e-3 of the largest λ, or at 1e-2 on wide data, near interpolation."""
    shares = np.geomspace(1, 1e-2 if kind == "wide" else 1e-3, 50)
    lams, folds = linlab.lasso_max_lambda(X, t) * shares, folds_for(t, 5)
    yield Job(
        "lasso, 5 folds x 50 λ",
        shape,
        lambda: least_mean(linlab.lasso_cv_costs(X, t, lams, folds, tol=peers.GAP)),
        peers.lasso_kfold(X, t, lams, folds),
        target=2,
        agreement=1e-4,
    )


def descent(X, t, kind, shape):
    alpha = linlab.max_learning_rate(linlab.add_bias_column(X)) / 2
    yield Job(
        "1,000 descent steps",
        shape,
        lambda: linlab.gradient_descent(X, t, alpha, 1000)[0],
        {"plain loop": lambda: peers.plain_descent(X, t, alpha, 1000)},
        target=4,
    )
    rate, order = 0.01 / X.shape[1], np.arange(len(t))

    def online():
        return linlab.sgd(X, t, rate, 1, [order])[0]

    plain = {"plain loop": lambda: peers.plain_online(X, t, rate, order)}
    yield Job("online descent, one epoch", shape, online, plain, 1)
    yield Job("online descent, one epoch", shape, online, peers.sgd_regressor(X, t, rate), None)


def kernel_cv(X, t):
    K, lams, folds = linlab.gaussian_kernel(X, X, 3.0), np.geomspace(1e-6, 1, 50), folds_for(t, 10)
    return Job(
        "kernel ridge, 10 folds x 50 λ",
        f"{len(t):,} rows",
        lambda: least_mean(linlab.kernel_ridge_cv_costs(K, t, lams, folds)),
        peers.kernel_kfold(K, t, lams, folds),
        target=4,
        agreement=UNEVEN_FOLDS,
    )


def folds_for(t, k):
    return linlab.kfold_indices(len(t), k, np.random.default_rng(1))


def least_mean(costs):
    return costs.mean(axis=0).min()
