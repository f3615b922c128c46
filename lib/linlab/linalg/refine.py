"""Iterative refinement: solve again for what the solution still gets wrong.

Each round takes θ ← θ + WᵀW·g, where g = Aᵀ(t − Aθ) − ridge·w is zero at the solution. So θ ends
as accurate as g is computed, however rough W is, and g gets only the extra digits that it needs.
"""

import copy
import math

from .._arrays import Array, Scalar, namespace, slices, to_numpy
from ..errors import warn_not_converged
from .columns import one_for_zero, power_of_two_above
from .design import Design, with_target
from .extended import accurate_sum, piece_bits, product_terms, split, two_sum
from .factor import Factor, qr_error
from .triangular import EPS

TOLERANCE = 5e-13
"""The relative error to stay under, in every coefficient on its own."""

SMALL_WEIGHT = 1e-3
"""In a large table, a coefficient under this share of the largest is measured against that share.

Among many noise columns some weight is always near zero by chance, and its twelfth digit
would double the time.
"""

MAX_PIECES = 4
MAX_ROUNDS = 30


def refine(design: Design, factor: Factor, ridge: float) -> tuple[Array, Scalar]:
    """(w, b), each entry to 12 digits or more."""
    theta = factor.z @ factor.W
    if factor.norms[-1] == 0 or factor.W.shape[0] == 0:  # there is nothing to fit
        return design.weights_and_bias(theta)
    margin = _margin(design, factor, theta, SMALL_WEIGHT if design.is_large else 0.0)
    if _float64_rounding(design, factor, theta) > margin:
        return _refine_extended(*_with_exact_shift(design, factor), ridge)
    step = factor.z
    for _ in range(MAX_ROUNDS):
        if factor.error * _length(step) <= margin:
            return design.weights_and_bias(theta)
        step = factor.W @ _gradient(design, theta, ridge)
        theta = theta + step @ factor.W
    return _refine_extended(*_with_exact_shift(design, factor), ridge)


def _refine_extended(design: Design, factor: Factor, ridge: float) -> tuple[Array, Scalar]:
    high = factor.z @ factor.W
    low = design.xp.zeros_like(high)
    bits = piece_bits(max(min(design.N, _rows_to_split(design)), design.width))
    gain = 2.0**bits / design.N**0.5  # of a piece: its unit is a column's length, not its peak
    last = math.inf
    for _ in range(MAX_ROUNDS):
        rounding = _float64_rounding(design, factor, high)
        # Three digits past the tolerance come cheap here. The second term ends the pursuit of a
        # coefficient that is truly zero, and so has no correct digits to gain.
        margin = max(_margin(design, factor, high, 0.0), EPS * rounding) / 1000
        count = min(max(math.ceil(math.log(rounding / margin, gain)), 1), MAX_PIECES)
        step = factor.W @ _extended_gradient(design, factor, (high, low), ridge, bits, count)
        before, last = last, _length(step)
        if not math.isfinite(last):
            break
        high, low = two_sum(high, low + step @ factor.W)
        if factor.error * last <= margin or last > before / 2:  # done, or down to rounding
            break
    if not last <= float(factor.norms[-1]) / 100:
        warn_not_converged("the fit could not be refined: standardize X and t, or add a ridge")
    return _extended_weights_and_bias(design, high, low)


def _margin(design: Design, factor: Factor, theta: Array, share: float) -> float:
    """How long an error e may be, if θ + Wᵀe is to keep every coefficient within TOLERANCE."""
    xp, W = design.xp, factor.W
    if design.bias:
        theta, W = _moved(theta, -design.shift, design.shift[-1]), _moved(W, -design.shift)
    units = one_for_zero(factor.norms[:-1])
    spread = xp.sqrt(xp.sum((W * units) ** 2, axis=0))
    sizes = abs(theta) * units
    floor = share * xp.max(sizes[design.first :]) if share and design.D else 0.0
    # A column of zeros has no spread, and its weight of zero is exact.
    return TOLERANCE / float(xp.max(spread / (sizes + floor + 1e-300)))


def _float64_rounding(design: Design, factor: Factor, theta: Array) -> float:
    """The likely length of W·(error of g), if g is computed in plain float64."""
    xp, norms = design.xp, factor.norms
    target = float(norms[-1])
    residual = target * math.sqrt(max(1 - (_length(factor.z) / target) ** 2, EPS))
    condition = float(xp.max(xp.sum((factor.W * norms[:-1]) ** 2, axis=0))) ** 0.5
    terms = _length(theta * (norms[:-1] + abs(design.shift[:-1]))) + target
    # The rows' roundings mostly cancel. Count on that fully only where doubt would cost time.
    averaging = min(1.0, max(4 / design.N**0.5, 0.0 if design.is_large else 0.2))
    return EPS * averaging * (terms + condition * residual)


def _gradient(design: Design, theta: Array, ridge: float) -> Array:
    weights = with_target(theta)
    total: Array = sum((block @ weights) @ block for block in design.blocks())
    return -total[:-1] - ridge * design.penalised * theta


def _extended_gradient(
    design: Design, factor: Factor, theta: tuple[Array, Array], ridge: float, bits: int, count: int
) -> Array:
    """`_gradient`, with the table split into `count` exact pieces and the rest."""
    unit = power_of_two_above(factor.norms)
    weights = with_target(theta[0]), with_target(theta[1], 0.0)
    terms = [with_target(ridge * design.penalised * part, 0.0)[None, :] for part in theta]
    for block in map(design.block, slices(design.N, _rows_to_split(design))):
        pieces = split(block, unit, bits, count)
        residual = accurate_sum(product_terms([piece.T for piece in pieces], unit, bits, *weights))
        terms.append(product_terms(pieces, 1.0, bits, *residual))
    return -accurate_sum(design.xp.concat(terms))[0][:-1]


def _rows_to_split(design: Design) -> int:
    """Fewer than a block's, so that all their pieces fit in the cache."""
    return design.block_rows // 8


def _extended_weights_and_bias(design: Design, high: Array, low: Array) -> tuple[Array, Scalar]:
    """`Design.weights_and_bias`, where b may be a small difference of huge numbers."""
    if not design.bias:
        return design.weights_and_bias(high)
    column = -design.shift[:, None]
    column[0, 0] = 1.0
    unit, bits = power_of_two_above(abs(column)), piece_bits(design.width)
    unit[column == 0] = 2.0**-500
    weights = with_target(high), with_target(low, 0.0)
    terms = product_terms(split(column, unit, bits, count=3), unit[:, 0], bits, *weights)
    return high[1:], accurate_sum(terms)[0][0]


def _with_exact_shift(design: Design, factor: Factor) -> tuple[Design, Factor]:
    """The same problem, shifted only where that rounds nothing.

    x − s is exact if x is within a factor of two of s, which covers every harmful offset.
    """
    if not design.bias:
        return design, factor
    xp = design.xp
    exact = copy.copy(design)
    exact.shift = design.shift * xp.astype(factor.norms <= abs(design.shift) / 2, xp.float64)
    change = exact.shift - design.shift
    z = xp.asarray(factor.z, copy=True)
    z[0] -= change[-1] / factor.W[0, 0]  # W's first row holds the bias alone
    norms = factor.norms + abs(change) * design.N**0.5
    W = _moved(factor.W, change)
    return exact, Factor(W, z, norms, factor.error + qr_error(W, norms))


def _moved(theta: Array, change: Array, target_change: Scalar = 0.0) -> Array:
    """θ, or each row of a matrix of them, for columns whose shift has grown by `change`."""
    moved = namespace(theta).asarray(theta, copy=True)
    moved[..., 0] += theta @ change[:-1] + target_change
    return moved


def _length(vector: Array) -> float:
    return math.hypot(*to_numpy(vector).tolist())
