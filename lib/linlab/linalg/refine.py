"""Iterative refinement: solve again for what the solution still gets wrong.

Each round takes θ ← θ − WᵀW·g, where g = Aᵀ(Aθ − t) + ridge·w is zero at the solution. So θ ends
as accurate as g is computed, however rough W is, and g gets only the extra digits that it needs.
"""

import math

from .._arrays import Array, Scalar, floats, largest, length, slices, stack, to_numpy
from ..errors import warn_not_converged
from .columns import power_of_two_above
from .design import Design, with_target
from .extended import Pair, accurate_sum, piece_bits, product_terms, split, two_sum
from .factor import Factor
from .triangular import EPS

TOLERANCE = 5e-13
"""The relative error to stay under, in every coefficient on its own."""

WELL_CONDITIONED = 100  # no variance inflation factor is over its square
MAX_PIECES = 4
MAX_ROUNDS = 30


def refine(design: Design, factor: Factor, ridge: float) -> tuple[Array, Scalar]:
    """(w, b), each entry to 12 digits or more."""
    theta, last, target = factor.z @ factor.W, length(factor.z), float(factor.norms[-1])
    if not (last and target):  # there is nothing to fit
        return design.weights_and_bias(theta)
    rounding, enough = _rounding_and_enough(design, factor, theta, last / target, ridge)
    rate = factor.error
    for count in range(MAX_ROUNDS):
        if rate * last <= max(rounding, enough):
            w, b = design.weights_and_bias(theta)
            if rounding <= enough or rounding <= _margin(design, factor, w, b):
                return w, b
            break
        slopes = design.slopes(theta)
        if ridge:
            slopes[design.first :] += ridge * theta[design.first :]
        step = factor.W @ slopes
        theta, before, last = theta - step @ factor.W, last, length(step)
        rate = min(rate, 10 * last / before) if count else rate
    return _refine_extended(design, factor, ridge, theta, rounding)


def _rounding_and_enough(
    design: Design, factor: Factor, theta: Array, explained: float, ridge: float
) -> tuple[float, float]:
    """The likely length of W·(error of g) in float64, and an error that is always short enough."""
    sizes, target = factor.norms[:-1], float(factor.norms[-1])
    residual = target * math.sqrt(max(1 - explained**2, EPS))
    condition, enough = largest(factor.spreads * sizes), 0.0
    if (design.is_small and not ridge) or condition > WELL_CONDITIONED:
        sizes = sizes + abs(design.shift[:-1])
    else:
        # Among many noise columns some weight is always near zero by chance, and its twelfth digit
        # would double the time. So it is measured against its standard error, or against all of w.
        enough = TOLERANCE * (2 * explained * target if ridge else residual / design.N**0.5)
    # The rows' roundings mostly cancel. Count on that fully only where doubt would cost time.
    averaging = min(1.0, max(4 / design.N**0.5, 0.2 if design.is_small else 0.0))
    return EPS * averaging * (length(theta * sizes) + target + condition * residual), enough


def _margin(design: Design, factor: Factor, w: Array, b: Scalar) -> float:
    """How long an error e may be, if θ + Wᵀe is to keep every coefficient within TOLERANCE."""
    worst = largest(factor.spreads[design.first :] / (abs(w) + 1e-300))
    if design.bias:
        worst = max(worst, factor.bias_spread(design) / (abs(float(b)) + 1e-300))
    return TOLERANCE / worst


def _refine_extended(
    design: Design, factor: Factor, ridge: float, high: Array, rounding: float
) -> tuple[Array, Scalar]:
    low, before, last = 0 * high, math.inf, math.inf
    bits = piece_bits(max(min(design.N, design.block_rows // 8), design.width))
    gain = 2.0**bits / design.N**0.5  # of a piece: its unit is a column's length, not its peak
    for _ in range(MAX_ROUNDS):
        # Three digits past the tolerance come cheap here. The second term ends the pursuit of a
        # coefficient that is truly zero, and so has no correct digits to gain.
        margin = max(_margin(design, factor, *design.weights_and_bias(high)), EPS * rounding) / 1000
        if factor.error * last <= margin or last > before / 2:  # done, or down to rounding
            break
        count = min(max(math.ceil(math.log(rounding / margin, gain)), 1), MAX_PIECES)
        step = factor.W @ _extended_slopes(design, factor, (high, low), ridge, bits, count)
        before, last = last, length(step)
        if not math.isfinite(last):
            break
        high, low = two_sum(high, low - step @ factor.W)
    if not last <= float(factor.norms[-1]) / 100:
        warn_not_converged("the fit could not be refined: standardize X and t, or add a ridge")
    return high[design.first :], _extended_bias(design, high, low) if design.bias else 0.0


def _extended_slopes(
    design: Design, factor: Factor, theta: Pair, ridge: float, bits: int, count: int
) -> Array:
    """g, with the table split into `count` exact pieces and the rest."""
    unit, terms = power_of_two_above(factor.norms), [with_target(ridge * theta[0], 0.0)]
    terms[0][: design.first] = 0.0
    weights = with_target(theta[0]), with_target(theta[1], 0.0)
    for rows in slices(design.N, design.block_rows // 8):  # so that their pieces fit in the cache
        pieces = split(design.block(rows), unit, bits, count)
        if design.bias and design.roots is None:  # give back what the shift rounded away
            pieces[-1] += two_sum(design.unshifted(rows), -design.shift)[1]
        residual = accurate_sum(product_terms(weights, [piece.T for piece in pieces], unit, bits))
        terms += product_terms(residual, pieces, 1.0, bits)
    return floats(list(map(math.fsum, to_numpy(stack(terms)).T.tolist()))[:-1], like=unit)


def _extended_bias(design: Design, high: Array, low: Array) -> Scalar:
    """The b of `Design.weights_and_bias`, where it may be a small difference of huge numbers."""
    column = -design.shift
    column[0] = 1.0
    unit, bits = power_of_two_above(abs(column) + 1e-200), piece_bits(design.width)
    pieces = split(column, unit, bits, count=3)
    terms = product_terms((with_target(high), with_target(low, 0.0)), pieces, unit, bits)
    return math.fsum(map(float, terms))
