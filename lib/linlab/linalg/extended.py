"""Sums and matrix products with more digits than float64 has, from float64 operations alone.

A number is kept as a pair (high, low) whose sum is its value. For a product, both sides are cut
into pieces of about 20 bits. Products of such pieces, and sums of those, round nothing in any
order, so the ordinary fast matrix product gives them exactly (Ozaki's scheme).
"""

import math

from .._arrays import Array, Scalar, namespace, stack
from .columns import power_of_two_above


def two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """(a + b rounded, what the rounding lost)."""
    total = a + b
    part_of_b = total - a
    return total, (a - (total - part_of_b)) + (b - part_of_b)


def piece_bits(terms: int) -> int:
    """How many bits two pieces may each have, if a sum of so many products is to be exact."""
    return (53 - terms.bit_length()) // 2


def split(A: Array, unit: Scalar, bits: int, count: int) -> list[Array]:
    """`count` pieces of so many bits, then the rest. `unit` is a power of two above |A|."""
    pieces = []
    for i in range(1, count + 1):
        large = unit * (1.5 * 2.0 ** (52 - i * bits))
        piece = A + large  # pushes the lower bits off the end
        piece -= large
        pieces.append(piece)
        A = A - piece
    return [*pieces, A]


def product_terms(pieces: list[Array], unit: Scalar, bits: int, high: Array, low: Array) -> Array:
    """Rows that add up to (high + low) @ A, where `pieces` is A split with a unit for each row."""
    xp = namespace(high)
    scale = _power_of_two_above(xp.max(abs(high) * unit))
    pairs = split(stack([high, low]), scale / unit, bits, len(pieces) - 1)
    vectors = stack(pair[0, :] + pair[1, :] for pair in pairs)
    return xp.concat([vectors @ piece for piece in pieces])


def accurate_sum(terms: Array) -> tuple[Array, Array]:
    """(high, low): the sum along the first axis, to about 40 digits of the largest term."""
    xp = namespace(terms)
    unit = power_of_two_above(xp.max(abs(terms), axis=0))
    pieces = split(terms, unit, 51 - terms.shape[0].bit_length(), count=2)
    first, second, rest = (xp.sum(piece, axis=0) for piece in pieces)
    high, low = two_sum(first, second)
    return two_sum(high, low + rest)


def _power_of_two_above(size: Scalar) -> float:
    return math.ldexp(1.0, math.frexp(float(size))[1])
