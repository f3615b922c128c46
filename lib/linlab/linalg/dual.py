"""Cross-validation of kernel ridge, and of ridge on wide data, from one eigendecomposition.

With H = (K + ρI)⁻¹ for all the rows, the residuals of the fit that leaves out the rows f are
H[f, f]⁻¹·(Ht)[f], and K = U·diag(s)·Uᵀ gives H for every ρ.
"""

from dataclasses import dataclass

import numpy as np

from .._arrays import Array, floats, namespace, stack, take_rows, zeros
from .columns import centered
from .triangular import EPS, qr_triangle

DUAL_ERROR = 1e-8
"""The most that the eigenvalues' rounding may change any s + ρ by."""


@dataclass
class Spectrum:
    """K = U·diag(s)·Uᵀ. A direction missing from U is fitted freely, as the bias is."""

    U: Array
    s: Array
    least_ridge: float  # at or below this, rounding in s matters: fit each fold by itself

    def inverses(self, ridges: np.ndarray) -> Array:
        """(len(s), L): the eigenvalues of H for each ridge."""
        return (1 / (self.s + floats(ridges[:, None], like=self.s))).T


def kernel_spectrum(K: Array) -> Spectrum:
    s, U = namespace(K).linalg.eigh(K)
    # A direct solve would lose as much to this matrix, so only a near-singular one is refused.
    return Spectrum(U, s, EPS * float(abs(s[-1])) / DUAL_ERROR**0.5 - float(s[0]))


def linear_spectrum(X: Array, least_ridge: float) -> Spectrum:
    """The spectrum of XXᵀ for centred X, without the direction of the ones."""
    xp = namespace(X)
    X, _ = centered(X)
    N, K = X.shape[0], X @ X.T
    # K is zero along the ones. Make it negative there, to tell that direction from other zeros.
    s, U = xp.linalg.eigh(K - (float(xp.linalg.trace(K)) or 1.0) / N**2)
    spectrum = Spectrum(U[:, 1:], s[1:], EPS * float(s[-1]) / DUAL_ERROR - float(s[1]))
    return spectrum if least_ridge > spectrum.least_ridge else _by_svd(X, spectrum.U)


def _by_svd(X: Array, basis: Array) -> Spectrum:
    """The same, within the span of `basis`, without squaring X: for columns in mixed units."""
    xp = namespace(X)
    large_first = xp.argsort(-xp.max(abs(X), axis=0))
    _, sigma, Vt = xp.linalg.svd(qr_triangle(take_rows(X.T, large_first) @ basis))
    least = (EPS * float(sigma[0]) / DUAL_ERROR) ** 2 - float(sigma[-1]) ** 2
    return Spectrum(basis @ Vt.T, sigma**2, least)


def held_out_costs(spectrum: Spectrum, t: Array, ridges: np.ndarray, fold: np.ndarray) -> Array:
    """(L,) validation costs of one fold."""
    xp = namespace(t)
    rows, places = np.unique(fold, return_inverse=True)
    U, inverses = take_rows(spectrum.U, rows), spectrum.inverses(ridges)
    Ht = (inverses.T * (t @ spectrum.U)) @ U.T
    if rows.size <= 2 * ridges.size and rows.size < 256:
        residuals = xp.linalg.solve(_blocks_by_row(U, inverses), Ht[:, :, None])[:, :, 0].T
    else:
        roots = (U * xp.sqrt(inverses[:, i]) for i in range(ridges.size))
        solved = (xp.linalg.solve(root @ root.T, Ht[i, :]) for i, root in enumerate(roots))
        residuals = stack(solved, axis=1)
    return xp.mean(take_rows(residuals, places) ** 2, axis=0) / 2


def _blocks_by_row(U: Array, inverses: Array) -> Array:
    """U·diag(column)·Uᵀ for each column of `inverses`. For a short U, all at once is quicker."""
    n = U.shape[0]
    blocks = zeros((n, n, inverses.shape[1]), like=U)
    for i in range(n):
        blocks[i, : i + 1, :] = blocks[: i + 1, i, :] = (U[: i + 1, :] * U[i, :]) @ inverses
    return namespace(U).permute_dims(blocks, (2, 0, 1))


def one_out_costs(spectrum: Spectrum, t: Array, ridges: np.ndarray) -> Array:
    """(N, L) costs with one row a fold, where H[f, f] is a number."""
    U, inverses = spectrum.U, spectrum.inverses(ridges)
    residuals = (U @ ((t @ U)[:, None] * inverses)) / (U**2 @ inverses)
    return residuals**2 / 2
