"""Iterative refinement: solve again for what the solution still gets wrong.

Each round takes θ ← θ − WᵀW·g, where g = Aᵀ(Aθ − t) + ridge·w is zero at the solution. So θ ends
as accurate as g is computed, however rough W is, and g gets only the extra digits that it needs.
"""

import math

from .._arrays import Array, Scalar, largest, length, slices
from ..errors import warn_not_converged
from .columns import power_of_two_above
from .design import Design, with_target
from .extended import Pair, accurate_sum, piece_bits, product_terms, split, two_sum
from .factor import Factor
from .triangular import EPS

TOLERANCE = 5e-13
"""The relative error to stay under, in every coefficient on its own."""

WELL_CONDITIONED = 30
MAX_PIECES = 3
MAX_ROUNDS = 30


def refine(design: Design, factor: Factor, ridge: float) -> tuple[Array, Scalar]:
    """(w, b), each entry to 12 digits or more."""
    theta, last, target = factor.z @ factor.W, length(factor.z), float(factor.norms[-1])
    if not (last and target):  # there is nothing to fit
        return design.weights_and_bias(theta)
    residual = target * math.sqrt(max(1 - (last / target) ** 2, EPS))
    condition = largest(factor.spreads * factor.norms[:-1])
    terms = length(theta * (factor.norms[:-1] + abs(design.shift[:-1]))) + target
    # The likely length of W·(error of g) in plain float64. The rows' roundings mostly cancel, but
    # count on that fully only where doubt would cost time.
    averaging = min(1.0, max(4 / design.N**0.5, 0.2 if design.is_small else 0.0))
    rounding, enough, rate = EPS * averaging * (terms + condition * residual), 0.0, factor.error
    if not design.is_small and condition <= WELL_CONDITIONED:
        # Among many noise columns some weight is always near zero by chance, and its twelfth digit
        # would double the time. So it is measured against its standard error, or against all of w.
        enough = TOLERANCE * (2 * last if ridge else residual / design.N**0.5)
    for count in range(MAX_ROUNDS):
        if rate * last <= max(rounding, enough):
            w, b = design.weights_and_bias(theta)
            if rounding <= enough or rounding <= _margin(design, factor, w, b):
                return w, b
            break
        slopes = design.slopes(theta)
        step = factor.W @ (slopes + ridge * design.penalised * theta if ridge else slopes)
        theta, before, last = theta - step @ factor.W, last, length(step)
        rate = min(rate, 10 * last / before) if count else rate
    return _refine_extended(design, factor, ridge, theta, rounding)


def _margin(design: Design, factor: Factor, w: Array, b: Scalar) -> float:
    """How long an error e may be, if θ + Wᵀe is to keep every coefficient within TOLERANCE."""
    spreads = factor.spreads
    worst = largest(spreads[design.first :] / (abs(w) + 1e-300))
    if design.bias:
        worst = max(worst, factor.bias_spread(design) / (abs(float(b)) + 1e-300))
    return TOLERANCE / worst


def _refine_extended(
    design: Design, factor: Factor, ridge: float, high: Array, rounding: float
) -> tuple[Array, Scalar]:
    low, last = 0 * high, math.inf
    rows = min(design.N, design.block_rows // 8)  # so that all their pieces fit in the cache
    bits = piece_bits(max(rows, design.width))
    gain = 2.0**bits / design.N**0.5  # of a piece: its unit is a column's length, not its peak
    for _ in range(MAX_ROUNDS):
        # Three digits past the tolerance come cheap here. The second term ends the pursuit of a
        # coefficient that is truly zero, and so has no correct digits to gain.
        margin = max(_margin(design, factor, *design.weights_and_bias(high)), EPS * rounding) / 1000
        count = min(max(math.ceil(math.log(rounding / margin, gain)), 1), MAX_PIECES)
        terms = _extended_slopes(design, factor, (high, low), rows, bits, count)
        penalty = [ridge * design.penalised * part for part in (high, low) if ridge]
        step = factor.W @ sum(accurate_sum([*terms, *penalty]))
        before, last = last, length(step)
        if not math.isfinite(last):
            break
        high, low = two_sum(high, low - step @ factor.W)
        if factor.error * last <= margin or last > before / 2:  # done, or down to rounding
            break
    if not last <= float(factor.norms[-1]) / 100:
        warn_not_converged("the fit could not be refined: standardize X and t, or add a ridge")
    return high[design.first :], _extended_bias(design, high, low) if design.bias else 0.0


def _extended_slopes(
    design: Design, factor: Factor, theta: Pair, size: int, bits: int, count: int
) -> list[Array]:
    """Terms of `Design.slopes`, with the table split into `count` exact pieces and the rest."""
    unit, terms = power_of_two_above(factor.norms), []
    weights = with_target(theta[0]), with_target(theta[1], 0.0)
    for rows in slices(design.N, size):
        pieces = split(design.block(rows), unit, bits, count)
        if design.bias and design.roots is None:  # give back what the shift rounded away
            pieces[-1] += two_sum(design.unshifted(rows), -design.shift)[1]
        residual = accurate_sum(product_terms(weights, [piece.T for piece in pieces], unit, bits))
        terms += product_terms(residual, pieces, 1.0, bits)
    return [term[:-1] for term in terms]


def _extended_bias(design: Design, high: Array, low: Array) -> Scalar:
    """The b of `Design.weights_and_bias`, where it may be a small difference of huge numbers."""
    column = -design.shift
    column[0] = 1.0
    unit, bits = power_of_two_above(abs(column) + 1e-200), piece_bits(design.width)
    pieces = split(column, unit, bits, MAX_PIECES)
    terms = product_terms((with_target(high), with_target(low, 0.0)), pieces, unit, bits)
    return math.fsum(map(float, terms))
