"""How a fit does on rows that it has not seen (lesson 07)."""

from collections.abc import Sequence

import numpy as np

from ._arrays import Array, Scalar, namespace, stack, take_rows
from ._checks import checked
from .bases import polynomial_basis
from .direct import fit_linear, least_squares
from .model import cost


@checked()
def train_test_split(
    X: Array, t: Array, test_fraction: float, rng: np.random.Generator
) -> tuple[Array, Array, Array, Array]:
    """(X_train, t_train, X_test, t_test), with round(N·test_fraction) random rows for the test.

    X is (N, D) and t is (N,).
    """
    N = X.shape[0]
    test, train = np.split(rng.permutation(N), [round(N * test_fraction)])
    return take_rows(X, train), take_rows(t, train), take_rows(X, test), take_rows(t, test)


@checked()
def degree_costs(
    x_train: Array, t_train: Array, x_val: Array, t_val: Array, degrees: Sequence[int]
) -> tuple[Array, Array]:
    """(training costs, validation costs) of the least squares polynomial of each degree.

    x_train and t_train are (N_train,), x_val and t_val (N_val,), each result (len(degrees),).
    """
    training, validation = [], []
    for degree in degrees:
        Phi_train, Phi_val = polynomial_basis(x_train, degree), polynomial_basis(x_val, degree)
        w = least_squares(Phi_train, t_train)
        training.append(cost(Phi_train, t_train, w, 0.0))
        validation.append(cost(Phi_val, t_val, w, 0.0))
    return stack(training), stack(validation)


@checked()
def bias_variance(predictions: Array, truth: Array) -> tuple[Scalar, Scalar]:
    """(squared bias, variance): (ȳ − truth)² and the mean of (y − ȳ)², averaged over points.

    predictions is (models, points), truth is (points,), and ȳ is the mean over the models.
    """
    xp = namespace(predictions)
    average = xp.mean(predictions, axis=0)
    return xp.mean((average - truth) ** 2), xp.mean((predictions - average) ** 2)


@checked()
def learning_curve(
    X_train: Array, t_train: Array, X_val: Array, t_val: Array, sizes: Sequence[int]
) -> tuple[Array, Array]:
    """(training costs, validation costs) of `fit_linear` on the first n rows, for each n in sizes.

    X_train is (N_train, D), X_val is (N_val, D) and each result is (len(sizes),).
    """
    if max(sizes) > X_train.shape[0]:
        raise ValueError(f"sizes goes up to {max(sizes)}, but X_train has {X_train.shape[0]} rows")
    training, validation = [], []
    for n in sizes:
        X, t = X_train[:n, :], t_train[:n]
        w, b = fit_linear(X, t)
        training.append(cost(X, t, w, b))
        validation.append(cost(X_val, t_val, w, b))
    return stack(training), stack(validation)
