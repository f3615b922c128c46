"""Factor the normal equations: from the Gram matrix where that is safe, and otherwise by QR."""

from dataclasses import dataclass

from .._arrays import Array, Scalar, eye, namespace, take_rows, zeros
from .columns import column_norms, one_for_zero
from .design import Design
from .rank import row_space
from .triangular import EPS, IllConditioned, inverse_cholesky, inverse_transpose, qr_triangle

SHORTEST, LONGEST = 1e-140, 1e140
"""Outside these lengths, a column's squares underflow or overflow."""


@dataclass
class Factor:
    """WᵀW is the inverse of AᵀA + ridge·diag(penalised), and θ = Wᵀz is the solution.

    If columns are dependent, W has fewer rows than columns and gives the shortest w.
    """

    W: Array
    z: Array
    norms: Array  # the length of each column of [A t], or a little more
    error: float  # roughly, the relative error of a solve with W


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
    xp = design.xp
    G = gram[..., :-1, :-1] + ridge * (eye(design.width - 1, like=gram) * design.penalised)
    W = inverse_cholesky(G)
    norms = xp.sqrt(xp.concat([xp.linalg.diagonal(G), gram[..., -1, -1:]], axis=-1))
    # Σ Gⱼⱼ(G⁻¹)ⱼⱼ stands for the condition number with unit columns. An offset adds to it where
    # the data's own rounding could be all that tells the columns apart.
    blur = 2 * design.resolution * (design.N * max_error / EPS) ** 0.5
    sizes = norms[..., :-1] + blur * abs(design.shift[:-1])
    error = EPS * float(xp.max(xp.sum((W * sizes[..., None, :]) ** 2, axis=(-2, -1))))
    if not (error <= max_error and xp.min(norms[..., :-1]) > SHORTEST and xp.max(norms) < LONGEST):
        raise IllConditioned
    return Factor(W, (W @ gram[..., :-1, -1:])[..., 0], norms, error)


def factor_triangle(design: Design, ridge: float) -> Factor:
    xp, first = design.xp, design.first
    R = design.triangle
    if ridge > 0:  # the penalty is one more row for each weight, with target zero
        R = qr_triangle(xp.concat([R, ridge**0.5 * eye(design.width, like=R)[first:-1, :]]))
    norms = column_norms(R)
    basis = row_space(R[first:, first:-1], _rounding(design, norms)[first:-1])
    if basis is None:
        W, z = _invert(R)
    else:
        basis = _with_bias(basis, first)
        W, z = _invert(qr_triangle(xp.concat([R[:, :-1] @ basis, R[:, -1:]], axis=1)))
        W = W @ basis.T
    return Factor(W, z, norms, qr_error(W, norms))


def qr_error(W: Array, norms: Array) -> float:
    """ε times the condition number with unit columns."""
    return EPS * float(namespace(W).sum((W * norms[:-1]) ** 2)) ** 0.5


def _factor_wide(design: Design, ridge: float) -> Factor:
    """A ridge's w is a mix of the rows, so N directions serve in place of D columns."""
    xp, first = design.xp, design.first
    table = design.block(slice(0, design.N))
    X, norms = table[:, first:-1], column_norms(table)
    order = xp.argsort(-norms[first:-1])  # QR keeps small columns intact if the large go first
    Q, R = xp.linalg.qr(take_rows(X.T, order))
    basis = _with_bias(take_rows(Q, xp.argsort(order)), first)
    narrow = Design(R.T, table[:, -1], design.bias)
    narrow.shift = xp.zeros_like(narrow.shift)
    factor = factor_triangle(narrow, ridge)
    return Factor(factor.W @ basis.T, factor.z, norms, factor.error)


def _rounding(design: Design, norms: Array) -> Array:
    """How far each column may be from its true value: by QR's rounding, and by the data's own."""
    by_qr = min(max(design.N, design.D, 16), 512) * EPS * norms
    by_data = 2 * design.resolution * (norms + abs(design.shift) * design.N**0.5)
    return one_for_zero(by_qr + by_data)


def _invert(R: Array) -> tuple[Array, Array]:
    """(W, z) from the triangle of [A t]."""
    n = R.shape[1] - 1
    return inverse_transpose(R[:n, :n]), R[:n, n]


def _with_bias(basis: Array, first: int) -> Array:
    """Directions for w, as directions for θ, with one more for the bias if there is one."""
    extended = zeros((first + basis.shape[0], first + basis.shape[1]), like=basis)
    extended[:first, :first] = 1.0
    extended[first:, first:] = basis
    return extended
