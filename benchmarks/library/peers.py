"""Each job as the other libraries do it, at their best settings. Missing ones are left out.

Every function returns {name: a call that gives the same answer as ours}.
"""

from functools import partial
from importlib.util import find_spec

import numpy as np
import scipy.linalg
import statsmodels.api as sm
from sklearn import linear_model as sk
from sklearn.kernel_ridge import KernelRidge

GAP = 1e-8  # a share of ‖t‖² for the peers, which is looser than our share of the objective
TALL = 10_000  # above so many rows, peers that are several times slower than another are not run


def installed(calls):
    """Those whose name starts with a package that is here."""
    return {name: call for name, call in calls.items() if find_spec(name.split()[0])}


def splits(folds):
    return [(np.concatenate(folds[:k] + folds[k + 1 :]), fold) for k, fold in enumerate(folds)]


def least_mean_cost(X, t, folds, predict):
    """`predict(train, val)` gives a column of predictions for each λ."""
    errors = [predict(train, val) - t[val, None] for train, val in splits(folds)]
    return np.mean([np.mean(error**2, axis=0) / 2 for error in errors], axis=0).min()


def linear_regression(X, t):
    return {"sklearn LinearRegression": lambda: sk.LinearRegression().fit(X, t).coef_}


def lstsq(X, t):
    def solve(driver):
        centred = X - X.mean(axis=0)
        return scipy.linalg.lstsq(centred, t - t.mean(), 1e-12, True, lapack_driver=driver)[0]

    return {f"scipy lstsq, {driver}": partial(solve, driver) for driver in ("gelsy", "gelsd")}


def ols(X, t, whole_table=False):
    """With `whole_table`, it also works out every figure of our summary, but formats none."""

    def solve(method):
        fit = sm.OLS(t, sm.add_constant(X)).fit(method)
        if whole_table:
            _ = fit.tvalues, fit.pvalues, fit.conf_int(), fit.rsquared
        return fit.bse

    name = "statsmodels, same figures" if whole_table else "statsmodels, errors only"
    return {f"{name}, {method}": partial(solve, method) for method in ("pinv", "qr")}


def refits(X, t, samples):
    def solve():
        A = np.column_stack([np.ones(len(t)), X])
        return np.array([np.linalg.lstsq(A[rows], t[rows])[0][1:] for rows in samples])

    return {"loop of numpy lstsq": solve}


def huber(X, t, delta):
    def solve():
        model = sm.RLM(t, sm.add_constant(X), sm.robust.norms.HuberT(delta))
        return model.fit(start_scale=1.0, update_scale=False, conv="coefs", tol=1e-6).params[1:]

    return {"statsmodels RLM": solve}


def ridge(X, t, lam):
    return {"sklearn Ridge": lambda: sk.Ridge(lam * len(t)).fit(X, t).coef_}


def ridge_kfold(X, t, lams, folds):
    def by_sklearn(train, val, solver):
        """A copy of the target for each λ, so that they share the work."""
        targets = np.tile(t[train, None], len(lams))
        return sk.Ridge(lams * len(train), solver=solver).fit(X[train], targets).predict(X[val])

    def by_himalaya():
        from himalaya.ridge import solve_group_ridge_random_search as solve

        return himalaya_cost(solve, [X], t, lams, folds, fit_intercept=True, warn=False)

    calls = {
        f"sklearn Ridge, {solver}": partial(
            least_mean_cost, X, t, folds, partial(by_sklearn, solver=solver)
        )
        for solver in (("cholesky",) if len(X) > TALL else ("svd", "cholesky"))
    }
    if len(X) <= TALL:  # it would need (λs, validation rows, training rows) numbers
        calls["himalaya ridge"] = by_himalaya
    if X.shape[1] > len(X):
        calls["himalaya kernel ridge"] = lambda: himalaya_kernel(X @ X.T, t, lams, folds, bias=True)
    return installed(calls)


def kernel_kfold(K, t, lams, folds):
    def by_sklearn(train, val):
        model = KernelRidge(alpha=lams * len(train), kernel="precomputed")
        model.fit(K[np.ix_(train, train)], np.tile(t[train, None], len(lams)))
        return model.predict(K[np.ix_(val, train)])

    calls = {"himalaya kernel ridge": partial(himalaya_kernel, K, t, lams, folds, bias=False)}
    if len(K) < 1000 or not installed(calls):  # a solve for each λ: too slow to be worth the wait
        calls["sklearn KernelRidge"] = partial(least_mean_cost, K, t, folds, by_sklearn)
    return installed(calls)


def himalaya_kernel(K, t, lams, folds, bias):
    from himalaya.kernel_ridge import solve_multiple_kernel_ridge_random_search as solve

    options = {"fit_intercept": True, "return_weights": "dual"} if bias else {}
    return himalaya_cost(solve, K[None], t, lams, folds, **options)


def himalaya_cost(solve, data, t, lams, folds, **options):
    """It takes one penalty for all folds, so it differs a little where their sizes do."""
    alphas = lams * (len(t) - len(t) / len(folds))
    options |= {"n_iter": np.ones((1, 1)), "cv": splits(folds), "progress_bar": False}
    options["n_alphas_batch"] = 1 if len(t) > 1000 else 10
    scores = solve(data, t[:, None], alphas=alphas, **options)[2]
    return -scores.item() / 2


def ridge_loo(X, t, lams):
    def solve(mode):
        return -sk.RidgeCV(lams * (len(t) - 1), gcv_mode=mode).fit(X, t).best_score_ / 2

    return {f"sklearn RidgeCV, {mode}": partial(solve, mode) for mode in ("auto", "svd")}


def lasso(X, t, lam):
    def solve(precompute):
        return sk.Lasso(lam, tol=GAP, max_iter=10**6, precompute=precompute).fit(X, t).coef_

    calls = {"sklearn Lasso": partial(solve, False)}
    if X.shape[1] < len(X):
        calls["sklearn Lasso, Gram"] = partial(solve, True)
    return calls


def lasso_kfold(X, t, lams, folds):
    def cross_validate(model):
        return model.fit(X, t).mse_path_.mean(axis=1).min() / 2

    def by_path(train, val, path):
        x_mean, t_mean = X[train].mean(axis=0), t[train].mean()
        W = path(np.asfortranarray(X[train] - x_mean), t[train] - t_mean)[1]
        return (X[val] - x_mean) @ W + t_mean

    def by_celer(X, t):
        from celer import celer_path  # its LassoCV does not run with scikit-learn 1.9

        return celer_path(X, t, "lasso", alphas=lams, tol=GAP, max_iter=1000, prune=1)

    def by_skglm(X, t):
        from skglm import Lasso

        # Its tolerance is on the gradient, and this one gives about the same accuracy.
        return Lasso(tol=1e-6, fit_intercept=False, max_iter=1000).path(X, t, lams)

    model = sk.LassoCV(alphas=lams, cv=splits(folds), tol=GAP, max_iter=10**6)
    calls = {"sklearn LassoCV": partial(cross_validate, model)}
    if len(X) <= TALL:  # they keep no Gram matrix
        for name, path in {"celer celer_path": by_celer, "skglm Lasso.path": by_skglm}.items():
            calls[name] = partial(least_mean_cost, X, t, folds, partial(by_path, path=path))
    return installed(calls)


def plain_descent(X, t, alpha, steps):
    """The loop as a student writes it, with one residual serving both the cost and the step."""
    w, b, costs = np.zeros(X.shape[1]), 0.0, []
    for _ in range(steps):
        residual = X @ w + b - t
        costs.append(residual @ residual / (2 * len(t)))
        w, b = w - alpha * (X.T @ residual) / len(t), b - alpha * residual.mean()
    return w


def plain_online(X, t, alpha, order):
    w, b = np.zeros(X.shape[1]), 0.0
    for i in order:
        step = alpha * (X[i] @ w + b - t[i])
        w, b = w - step * X[i], b - step
    return w


def sgd_regressor(X, t, alpha):
    options = {"learning_rate": "constant", "max_iter": 1, "tol": None, "shuffle": False}
    model = sk.SGDRegressor(penalty=None, eta0=alpha, **options)
    return {"sklearn SGDRegressor": lambda: model.fit(X, t).coef_}
