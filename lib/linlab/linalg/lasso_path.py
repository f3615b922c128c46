"""The lasso at one λ or many: shrink the data to a small problem, then solve and certify each."""

import contextlib
from dataclasses import dataclass

import numpy as np

from .._arrays import Array, floats, stack, take_columns, to_numpy
from .._checks import require_finite
from ..errors import warn_not_converged
from .active_set import ActiveSet, objective_and_gap, pivot
from .design import Design, part_gram
from .folds import Folds, refit_costs
from .triangular import EPS, IllConditioned, cholesky

FEW_COLUMNS = 24
"""Up to here, Python's overhead outweighs the arithmetic, so all λs are tried at once."""

GRAM_ROUNDING = 16 * EPS


@dataclass(frozen=True)
class Goal:
    """Stop at a duality gap of `tol` times the objective, or warn after `max_steps` rounds."""

    tol: float
    max_steps: int

    def warn_unless_met(self, gap: float) -> None:
        if not gap <= self.tol:
            warn_not_converged(
                f"the lasso stopped with a duality gap of {gap:.1e} of its objective, above "
                f"tol = {self.tol:.1e}: raise lam, tol or max_steps"
            )


def path(design: Design, lams: np.ndarray, goal: Goal) -> Array:
    """(1 + D, L): θ for each of the ascending, positive lams."""
    gammas, N, D = design.N * lams, design.N, design.D
    if lams.size == 1 and D > 128:
        with contextlib.suppress(IllConditioned):
            return floats(_from_few_columns(design, gammas, goal), like=design.t)
    if 128 * lams.size >= D and (D < N or lams.size == 1) or N > 50 * D:
        with contextlib.suppress(IllConditioned):
            return floats(_from_gram(to_numpy(design.gram), N, gammas, goal), like=design.t)
        table = to_numpy(design.triangle)
    else:
        require_finite("X", design.X)
        table = to_numpy(design.block())
    means = table[:, 0] @ table / N
    table = table - table[:, :1] * means
    W, gap = _search(table[:, 1:-1], table[:, -1], gammas, goal)
    goal.warn_unless_met(gap)
    return floats(_with_bias(means, W), like=design.t)


def kfold_costs(design: Design, lams: np.ndarray, folds: list[np.ndarray], goal: Goal) -> Array:
    """(K, L) validation costs, for ascending, positive lams."""
    batch = Folds(design, folds)
    if batch.share_grams:
        with contextlib.suppress(IllConditioned):
            grams = to_numpy(batch.training_grams())
            thetas = [_from_gram(G, int(G[0, 0]), G[0, 0] * lams, goal) for G in grams]
            return batch.validation_costs(floats(np.stack(thetas), like=design.t))
    return stack(
        refit_costs(design, fold, lambda training: path(training, lams, goal)) for fold in folds
    )


def _from_few_columns(design: Design, gammas: np.ndarray, goal: Goal) -> np.ndarray:
    """Fit the columns that pull hardest, and add more until no other pulls harder than γ.

    Most weights are zero, so this spares the product of every pair of columns.
    """
    one, X, t = next(design.parts(design.N))
    thetas, chosen, residual = np.zeros((1 + design.D, 1)), np.zeros(0, dtype=np.intp), t
    thetas[0] = float(one @ t) / design.N
    for _ in range(min(goal.max_steps, 12)):
        pulls = abs(to_numpy((residual - one * float(thetas[0, 0])) @ X))
        pulls[chosen] = 0.0
        if pulls.max() <= gammas[0]:
            return thetas
        pulls[(kept := thetas[1:, 0].nonzero()[0])] = np.inf
        chosen = np.argsort(-pulls)[: 32 + 3 * kept.size + 2**13 // design.N]
        chosen = np.sort(chosen[~(pulls[chosen] < 0.7 * gammas[0])])  # close ones may soon be due
        Z, places = take_columns(X, chosen), np.append(0, 1 + chosen)
        gram = to_numpy(part_gram(one, Z, t))
        thetas[places] = _from_gram(gram, design.N, gammas, goal, thetas[1 + chosen].T)
        residual = t - Z @ floats(thetas[1 + chosen, 0], like=Z)
    raise IllConditioned


def _from_gram(
    gram: np.ndarray, N: int, gammas: np.ndarray, goal: Goal, start: np.ndarray | None = None
) -> np.ndarray:
    """Solve on the Gram matrix of N rows, unless its rounding could matter."""
    squares, means = gram.diagonal(), gram[0] / N
    # As much as rounding does already: it lets dependent and constant columns through.
    gram = gram + np.diag(GRAM_ROUNDING * squares + 1e-300)
    centred = gram[1:, 1:] - means[1:, None] * gram[0, 1:]
    G, c = centred[:-1, :-1], centred[-1, :-1]

    def objectives_and_doubts(W: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        pull = c - W @ G
        rr = centred[-1, -1] - np.vecdot(W, c + pull)
        objectives, gaps = objective_and_gap(W, pull, rr, gammas, squares[1:-1] ** 0.5)
        return objectives, gaps, GRAM_ROUNDING * (W**2 @ squares[1:-1] + squares[-1])

    if gammas.size == 1 or c.size <= FEW_COLUMNS:
        W = np.zeros((gammas.size, c.size)) if start is None else start
        W = pivot(G, c, gammas[:, None], W, N, min(goal.max_steps, 30))
        objectives, gaps, rounding = objectives_and_doubts(W)
        if ((gaps + rounding) / objectives <= goal.tol).all():
            return _with_bias(means, W)
    if not np.isfinite(R := cholesky(gram)).all():
        raise IllConditioned
    W, gap = _search(R[1:, 1:-1], R[1:, -1], gammas, goal)
    objectives, _, rounding = objectives_and_doubts(W)
    if not np.all(rounding <= goal.tol * objectives):
        raise IllConditioned
    goal.warn_unless_met(gap)
    return _with_bias(means, W)


def _with_bias(means: np.ndarray, W: np.ndarray) -> np.ndarray:
    """θs as columns, from w's as rows and the means of the table's columns."""
    return np.concatenate([(means[-1] - W @ means[1:-1])[None], W.T])


def _search(
    A: np.ndarray, z: np.ndarray, gammas: np.ndarray, goal: Goal
) -> tuple[np.ndarray, float]:
    """The w that minimises ½‖Aw − z‖² + γ‖w‖₁ for each ascending γ, and the worst relative gap."""
    W, solver, worst = np.zeros((gammas.size, A.shape[1])), ActiveSet(A, z), 0.0
    for i in reversed(range(gammas.size)):
        worst = np.maximum(worst, solver.solve(gammas[i], goal.tol, goal.max_steps))
        W[i] = solver.w
    return W, worst
