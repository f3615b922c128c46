"""Optimisers that solve for the answer, and the frame of those that walk toward it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .._arrays import Array, Scalar, floats, scalar
from .._checks import check
from ..errors import warn_not_converged
from ..lasso import MAX_STEPS, TOL, fit_lasso
from ..ridge import fit_ridge
from .base import Part
from .losses import Loss, Squared
from .penalties import Lq
from .problem import Problem


class Optimizer(Protocol):
    def minimize(self, X: Array, t: Array, loss: Loss, penalty: Lq) -> tuple[Array, Scalar]:
        """The (w, b) with the least mean loss(Xw + b, t) + penalty(w)."""


@dataclass
class Direct(Part):
    """Set the gradient to zero and solve: `fit_linear` or `fit_ridge`."""

    def minimize(self, X: Array, t: Array, loss: Loss, penalty: Lq) -> tuple[Array, Scalar]:
        if not isinstance(loss, Squared) or penalty.q != 2:
            raise ValueError(
                "optimizer=Direct() needs a gradient that is linear in w, which only the squared "
                "loss has, with no penalty or L2. The lasso, other Lq penalties and the absolute "
                "loss have no closed form: use Proximal(), or leave the optimizer out"
            )
        return fit_ridge(X, t, 2 * penalty.lam)


@dataclass
class ActiveSet(Part):
    """Search for the signs of the weights, then solve: `fit_lasso`."""

    tol: float = TOL
    max_steps: int = MAX_STEPS

    def minimize(self, X: Array, t: Array, loss: Loss, penalty: Lq) -> tuple[Array, Scalar]:
        if not isinstance(loss, Squared) or (penalty.q != 1 and penalty.lam > 0):
            raise ValueError(
                "optimizer=ActiveSet() solves only the lasso, the squared loss with L1: "
                "use Proximal(), or leave the optimizer out"
            )
        return fit_lasso(X, t, penalty.lam, tol=self.tol, max_steps=self.max_steps)


class Iterative(Part):
    """Takes steps on a `Problem` until they settle, and warns if they do not."""

    max_steps: int

    def minimize(self, X: Array, t: Array, loss: Loss, penalty: Lq) -> tuple[Array, Scalar]:
        check(**{name: value for name, value in self.get_params().items() if value is not None})
        problem = Problem(X, t, loss, penalty)
        with np.errstate(all="ignore"):
            theta, settled = self._walk(problem)
            diverged = not problem.objective(theta) <= 2 * problem.objective(problem.start())
            w, b = problem.weights_and_bias(theta)
        if diverged:
            warn_not_converged(f"{self!r} diverged: lower alpha, or leave it out")
        elif not settled:
            warn_not_converged(
                f"{self!r} did not converge: raise max_steps or tol, or use scaling=Whiten()"
            )
        return floats(w, like=X), scalar(b, like=X)

    def _walk(self, problem: Problem) -> tuple[Array, bool]:
        """(θ, whether it met the tolerance)."""
        raise NotImplementedError
