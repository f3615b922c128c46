"""Penalties: what the weights cost. Each is strength·Σ|wⱼ|^q, with λ included."""

from dataclasses import dataclass

from .._arrays import Array, Scalar, epsilon, namespace
from .._checks import check
from ..lasso import lq_penalty, soft_threshold
from .base import Part


@dataclass
class L2(Part):
    """Ridge: λ·½‖w‖²."""

    lam: float = 1.0

    def as_lq(self) -> "Lq":
        return Lq(check(lam=self.lam)[0] / 2, q=2).as_lq()


@dataclass
class L1(Part):
    """The lasso: λ‖w‖₁."""

    lam: float = 1.0

    def as_lq(self) -> "Lq":
        return Lq(self.lam, q=1).as_lq()


@dataclass
class Lq(Part):
    """λ·Σ|wⱼ|^q, for q ≥ 1. With q = 2 it is `L2` of twice the λ."""

    lam: float = 1.0
    q: float = 1.5

    def as_lq(self) -> "Lq":
        """The one form that optimisers see, with its settings checked."""
        lam, q = check(lam=self.lam, q=self.q)
        if q < 1:
            raise ValueError(f"q must be at least 1, not {q}: below that it is not convex")
        return Lq(lam, q if lam > 0 else 2)

    def value(self, w: Array) -> Scalar:
        return self.lam * lq_penalty(w, self.q)

    def gradient(self, w: Array) -> Array:
        return self.lam * self.q * namespace(w).sign(w) * abs(w) ** (self.q - 1)

    def proximal(self, z: Array, step: Array) -> Array:
        """The w that minimises step·penalty(w) + ½‖w − z‖², with a step for each weight."""
        gamma = step * self.lam
        if self.q == 1:
            return soft_threshold(z, gamma)
        if self.q == 2:
            return z / (1 + 2 * gamma)
        return namespace(z).sign(z) * _root(abs(z), gamma * self.q, self.q - 1)


Penalty = L1 | L2 | Lq


def _root(z: Array, k: Array, p: float) -> Array:
    """The x ≥ 0 with x + k·x^p = z. In logarithms it is convex, so Newton cannot fail."""
    xp = namespace(z)
    log_z, log_k = xp.log(xp.where(z > 0, z, xp.ones_like(z))), xp.log(k)
    log_x = xp.minimum(log_z, (log_z - log_k) / p)
    for _ in range(100):
        total = xp.logaddexp(log_x, log_k + p * log_x)
        step = (total - log_z) / (p + (1 - p) * xp.exp(log_x - total))
        log_x = log_x - step
        if xp.all(abs(step) <= epsilon(z) ** 0.6):  # the error is now about its square
            break
    return xp.exp(log_x)
