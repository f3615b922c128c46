"""The lasso at many λ: shrink the data to a small square problem, then solve and certify each."""

import contextlib
from dataclasses import dataclass

import numpy as np

from .._arrays import Array, floats, stack, to_numpy
from .._checks import require_finite
from ..errors import warn_not_converged
from .active_set import ActiveSet, objective_and_gap
from .design import Design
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
    gammas = design.N * lams
    if _gram_pays(design, lams.size):
        with contextlib.suppress(IllConditioned):
            return floats(_from_gram(to_numpy(design.gram), gammas, goal), like=design.t)
        R = to_numpy(design.triangle)
        means, table = R[0] / R[0, 0], R[1:]
    else:
        require_finite("X", design.X)
        # Older NumPy hands over another library's array read-only.
        table = np.require(to_numpy(design.block(slice(0, design.N))), requirements="W")
        means = table.mean(axis=0)
        table -= means
    W, gap = _solve(table[:, 1:-1], table[:, -1], gammas, goal)
    goal.warn_unless_met(gap)
    return floats(_with_bias(means, W), like=design.t)


def _gram_pays(design: Design, n_lams: int) -> bool:
    """A few fits look at few columns, so they need not pay for the product of every pair."""
    rows, columns = design.N, design.D
    return columns < rows and (columns <= 128 * n_lams or rows > 50 * columns)


def kfold_costs(design: Design, lams: np.ndarray, folds: list[np.ndarray], goal: Goal) -> Array:
    """(K, L) validation costs, for ascending, positive lams."""
    batch = Folds(design, folds)
    if batch.share_grams:
        with contextlib.suppress(IllConditioned):
            grams = to_numpy(batch.training_grams())
            thetas = [_from_gram(gram, gram[0, 0] * lams, goal) for gram in grams]
            return batch.validation_costs(floats(np.stack(thetas), like=design.t))
    return stack(
        refit_costs(design, fold, lambda training: path(training, lams, goal)) for fold in folds
    )


def _from_gram(gram: np.ndarray, gammas: np.ndarray, goal: Goal) -> np.ndarray:
    """Solve on the Gram matrix's square root, unless its rounding could matter."""
    squares = gram.diagonal()
    # As much as rounding does already: it lets dependent and constant columns through.
    R = cholesky(gram + np.diag(np.where(squares > 0, GRAM_ROUNDING * squares, 1e-300)))
    A, z = R[1:, 1:-1], R[1:, -1]
    W, gap = _solve(A, z, gammas, goal)
    residuals = W @ A.T - z
    objectives = np.vecdot(residuals, residuals) / 2 + gammas * abs(W).sum(axis=1)
    rounding = GRAM_ROUNDING * (W**2 @ squares[1:-1] + squares[-1])
    if not np.all(rounding <= goal.tol * objectives):
        raise IllConditioned
    goal.warn_unless_met(gap)
    return _with_bias(gram[0] / gram[0, 0], W)


def _with_bias(means: np.ndarray, W: np.ndarray) -> np.ndarray:
    """θs as columns, from w's as rows and the means of the table's columns."""
    return np.concatenate([(means[-1] - W @ means[1:-1])[None], W.T])


def _solve(
    A: np.ndarray, z: np.ndarray, gammas: np.ndarray, goal: Goal
) -> tuple[np.ndarray, float]:
    """The w that minimises ½‖Aw − z‖² + γ‖w‖₁ for each ascending γ, and the worst relative gap."""
    W, certified = np.zeros((gammas.size, A.shape[1])), np.zeros(gammas.size, dtype=bool)
    if not A.size:
        return W, 0.0
    norms = np.sqrt(np.einsum("ij,ij->j", A, A)) + 1e-300
    if A.shape[1] <= FEW_COLUMNS:
        with contextlib.suppress(np.linalg.LinAlgError):
            W = _guess_all(A.T @ A, z @ A, gammas[:, None])
        r = z - W @ A.T
        objectives, gaps = objective_and_gap(W, r @ A, np.vecdot(r, r), gammas, norms)
        certified = (gaps <= goal.tol * objectives) & np.isfinite(objectives)
        if certified.all():
            return W, goal.tol
    solver, worst = ActiveSet(A, z, norms), 0.0
    for i in np.flatnonzero(~certified)[::-1]:
        worst = np.maximum(worst, solver.solve(gammas[i], goal.tol, goal.max_steps))
        W[i] = solver.w
    return W, worst


def _guess_all(G: np.ndarray, c: np.ndarray, gammas: np.ndarray) -> np.ndarray:
    """Block pivoting: solve for guessed signs, and flip every wrong guess at once.

    It is usually exact in a few rounds, but it can cycle, so its answers are only guesses.
    """
    identity = np.eye(c.size)
    threshold = gammas * (1 + 1e-10)  # a tie, as at the largest λ, leaves the weight at zero
    signs = np.sign(c) * (abs(c) > threshold)
    for _ in range(10):
        active = signs != 0
        systems = np.where(active[:, :, None] & active[:, None, :], G, identity)
        W = np.linalg.solve(systems, (active * c - gammas * signs)[..., None])[..., 0]
        pull = c - W @ G
        entering = np.sign(pull) * (abs(pull) > threshold)
        better = np.where(active, signs * (W * signs > 0), entering)
        if (better == signs).all():
            break
        signs = better
    return W
