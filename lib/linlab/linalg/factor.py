"""Factor the normal equations: from the Gram matrix where that is safe, and otherwise by QR."""

import math
from dataclasses import dataclass

from .. import _arrays as arrays
from .._arrays import Array, Scalar, eye, in_float64, largest, length, take_rows, zeros
from .._checks import require_finite
from .columns import column_norms, one_for_zero
from .design import Design
from .rank import row_space
from .triangular import EPS, IllConditioned, inverse_cholesky, inverse_transpose, qr_triangle


@dataclass
class Factor:
    """WᵀW is the inverse of AᵀA + ridge·diag(penalised), and θ = Wᵀz is the solution.

    If columns are dependent, W has fewer rows than columns and gives the shortest w.
    """

    W: Array
    z: Array
    norms: Array  # the length of each column of [A t], or a little more
    spreads: Array  # the length of each column of W
    error: float  # roughly, the relative error of a solve with W

    def bias_spread(self, design: Design) -> float:
        """The spread of b, where the first of `spreads` is that of the shifted table's bias."""
        return length(self.W[:, 0] - self.W @ design.shift[:-1])


def factorize(design: Design, ridge: float, max_error: float) -> Factor:
    """The Gram matrix is ten times cheaper than QR, but it squares the condition number."""
    if design.D > design.N:
        return _factor_wide(design, ridge) if ridge > 0 else factor_triangle(design, ridge)
    try:
        return factor_gram(design, design.gram, ridge, max_error)
    except IllConditioned:
        return factor_triangle(design, ridge)


def factor_gram(design: Design, gram: Array, ridge: Scalar, max_error: float) -> Factor:
    """Factor a Gram matrix of rows of the design, or a stack of them with a ridge each."""
    xp, eps = design.xp, arrays.epsilon(gram)
    if not isinstance(ridge, float) or ridge:
        flat = xp.reshape(gram * 1, (*gram.shape[:-2], -1))
        flat[..., design.first * (design.width + 1) : -1 : design.width + 1] += ridge
        gram = xp.reshape(flat, gram.shape)
    W = inverse_cholesky(gram[..., :-1, :-1])
    norms, spreads = xp.sqrt(xp.linalg.diagonal(gram)), xp.sqrt(arrays.column_squares(W))
    # Σ Gⱼⱼ(G⁻¹)ⱼⱼ stands for the condition number with unit columns. An offset adds to it where
    # the data's own rounding could be all that tells the columns apart.
    blur = 2 * design.resolution * (design.N * max_error / eps) ** 0.5
    inflation = spreads * (norms[..., :-1] + blur * abs(design.shift[:-1]))
    error = eps * largest(xp.vecdot(inflation, inflation))
    if not (error <= max_error and largest(norms[..., -1]) < math.inf):
        raise IllConditioned  # also where the squares of a column overflow or underflow
    z = (W @ gram[..., :-1, -1:])[..., 0]
    if eps > EPS:
        W, z, norms, spreads = map(in_float64, (W, z, norms, spreads))
    return Factor(W, z, norms, spreads, error)


def factor_triangle(design: Design, ridge: float) -> Factor:
    xp, first = design.xp, design.first
    R = design.triangle
    if ridge > 0:  # the penalty is one more row for each weight, with target zero
        R = qr_triangle(xp.concat([R, ridge**0.5 * eye(design.width, like=R)[first:-1, :]]))
    norms = column_norms(R)
    basis = row_space(R[first:, first:-1], _rounding(design, norms)[first:-1])
    if basis is not None:
        basis = _with_bias(basis, first)
        R = qr_triangle(xp.concat([R[:, :-1] @ basis, R[:, -1:]], axis=1))
    n = R.shape[1] - 1
    W = inverse_transpose(R[:n, :n]) if basis is None else inverse_transpose(R[:n, :n]) @ basis.T
    spreads = column_norms(W)
    return Factor(W, R[:n, n], norms, spreads, EPS * length(spreads * norms[:-1]))


def _factor_wide(design: Design, ridge: float) -> Factor:
    """A ridge's w is a mix of the rows, so N directions serve in place of D columns."""
    xp, first = design.xp, design.first
    require_finite("X", design.X)
    table = design.block()
    X, norms = table[:, first:-1], column_norms(table)
    order = xp.argsort(-norms[first:-1])  # QR keeps small columns intact if the large go first
    Q, R = xp.linalg.qr(take_rows(X.T, order))
    basis = _with_bias(take_rows(Q, xp.argsort(order)), first)
    narrow = Design(R.T, table[:, -1], bias=design.bias)
    narrow.shift = xp.zeros_like(narrow.shift)
    narrow.triangle = qr_triangle(xp.concat([table[:, :first], R.T, table[:, -1:]], axis=1))
    factor = factor_triangle(narrow, ridge)
    W = factor.W @ basis.T
    return Factor(W, factor.z, norms, column_norms(W), factor.error)


def _rounding(design: Design, norms: Array) -> Array:
    """How far each column may be from its true value: by QR's rounding, and by the data's own."""
    by_qr = min(max(design.N, design.D, 16), 512) * EPS * norms
    by_data = 2 * design.resolution * (norms + abs(design.shift) * design.N**0.5)
    return one_for_zero(by_qr + by_data)


def _with_bias(basis: Array, first: int) -> Array:
    """Directions for w, as directions for θ, with one more for the bias if there is one."""
    extended = zeros((first + basis.shape[0], first + basis.shape[1]), like=basis)
    extended[:first, :first] = 1.0
    extended[first:, first:] = basis
    return extended
