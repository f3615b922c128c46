"""Sums and matrix products with more digits than float64 has, from float64 operations alone.

A number is kept as a pair (high, low) whose sum is its value. For a product, both sides are cut
into pieces of about 20 bits. Products of such pieces, and sums of those, round nothing in any
order, so the ordinary fast matrix product gives them exactly (Ozaki's scheme).
"""

import math

from .._arrays import Array, Scalar, largest, stack

Pair = tuple[Array, Array]


def two_sum(a: Array, b: Array) -> Pair:
    """(a + b rounded, what the rounding lost)."""
    total = a + b
    part_of_b = total - a
    return total, (a - (total - part_of_b)) + (b - part_of_b)


def accurate_sum(terms: list[Array]) -> Pair:
    """The sum, as if float64 had twice its digits."""
    high, low = terms[0], 0.0
    for term in terms[1:]:
        high, lost = two_sum(high, term)
        low = low + lost
    return high, low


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


def product_terms(vector: Pair, pieces: list[Array], unit: Scalar, bits: int) -> list[Array]:
    """Terms that add up to vector @ A, where `pieces` is A split with a unit for each row."""
    count, scale = len(pieces) - 1, math.ldexp(1.0, math.frexp(largest(abs(vector[0]) * unit))[1])
    pairs = split(stack(vector), scale / unit, bits, count)
    vectors = stack(pair[0, ...] + pair[1, ...] for pair in pairs)
    products = [vectors @ piece for piece in pieces]
    orders = [(i + j, products[i][j, ...]) for i in range(count + 1) for j in range(count + 1)]
    small = sum(term for order, term in orders if order >= count)  # their rounding is too small
    return [*(term for k in range(count) for order, term in orders if order == k), small]
