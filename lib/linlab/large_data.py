"""More rows than fit in memory (lesson 16)."""

from collections.abc import Callable, Iterable
from typing import Self

from ._arrays import Array, epsilon, floats, in_float64, namespace
from ._checks import check, checked
from ._rules import Floats
from .direct import normal_equations
from .estimator import Regressor
from .linalg.triangular import qr_triangle
from .tables import Columns

_chunk_sums = checked(t=Floats(("N",)))(normal_equations)
"""The same function, for a chunk, which may have no rows."""


def chunked_normal_equations(chunks: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """(XᵀX, Xᵀt) of all the rows: the sums of each chunk's `normal_equations`.

    Each chunk is an (X, t) with its own N and the same D. They are read once, one at a time.
    """
    gram = pull = columns = None
    for i, (X, t) in enumerate(chunks):
        columns = columns or Columns(X)
        G, c = _chunk_sums(X if columns.levels else columns.encode(X), t)
        if gram is None:
            gram, pull = in_float64(G), in_float64(c)  # a long sum in float32 would stall
        elif G.shape != gram.shape:
            raise ValueError(f"chunks[{i}] has {G.shape[0]} columns, not {gram.shape[0]}")
        else:
            gram, pull = gram + in_float64(G), pull + in_float64(c)
    if gram is None:
        raise ValueError("chunks is empty")
    return floats(gram, like=G), floats(pull, like=G)


@checked()
def merge_triangles(R1: Array, R2: Array) -> Array:
    """An upper triangular R with RᵀR = R1ᵀR1 + R2ᵀR2: the R of the QR of one above the other.

    R1, R2 and R are (D, D). Nothing is squared, so no digits are lost to the condition number.
    """
    return qr_triangle(namespace(R1).concat([R1, R2]))


def conjugate_gradient(times: Callable[[Array], Array], c: Array, steps: int) -> Array:
    """w after `steps` steps from zero on A·w = c, where times(v) is A·v.

    A is symmetric and positive definite; c and w are (D,). Each step goes to the least point of
    ½wᵀAw − cᵀw along a direction that spoils none of the earlier steps.
    """
    c, steps = check(c=c, steps=steps)
    w, residual, direction = 0 * c, c, 1 * c
    size = float(c @ c)
    rounding = epsilon(c) ** 2 * size
    for _ in range(steps):
        if size <= rounding:  # it is solved, and another step would divide by zero
            break
        product = check(c=c, times=times(direction))[1]
        if not (curvature := float(direction @ product)) > 0:
            raise ValueError("times must multiply by a positive definite matrix")
        alpha = size / curvature
        w, residual = w + alpha * direction, residual - alpha * product
        before, size = size, float(residual @ residual)
        direction = residual + size / before * direction
    return w


class RunningFit:
    """`fit_linear` on all the rows so far, in memory that does not grow with their number."""

    def __init__(self) -> None:
        self._model = Regressor()

    def partial_fit(self, X: Array, t: Array) -> Self:
        """Add these rows, as `merge_triangles` does to the R of [1 X t]. X is (N, D), t is (N,)."""
        self._model.partial_fit(X, t)
        return self

    def predict(self, X: Array) -> Array:
        """X is (N, D) and the result is (N,)."""
        if not hasattr(self._model, "fitted_"):
            raise ValueError("this RunningFit has no rows yet: call partial_fit first")
        return self._model.predict(X)
