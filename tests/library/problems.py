"""Simulated regression problems, from the ordinary to the nasty."""

import numpy as np
import pandas as pd
from hypothesis import settings

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def ordinary(N=40, D=4, seed=0):
    """Correlated columns with non-zero means, and a noisy linear target."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, D)) + 0.7 * rng.normal(size=(N, 1)) + rng.normal(size=D)
    return X, X @ (rng.normal(size=D) * (np.arange(D) % 3 < 2)) + 2 + rng.normal(size=N)


def clinic(N=60):
    """A table with numbers, text and flags, whose row labels are not its row numbers."""
    rng = np.random.default_rng(0)
    columns = {"age": rng.uniform(20, 80, N), "dose": rng.lognormal(size=N)}
    columns |= {"site": rng.choice(["north", "west", "east"], N), "smoker": rng.random(N) < 0.4}
    table = pd.DataFrame(columns, index=100 + np.arange(N))
    t = 0.1 * table.age - table.dose + 2 * (table.site == "west") + table.smoker
    return table, t.to_numpy() + rng.normal(size=N)


def _powers(x, degree):
    return x[:, None] ** np.arange(1, degree + 1)


def _nearly_dependent(rng, N, D):
    U, _, Vt = np.linalg.svd(rng.normal(size=(N, D)), full_matrices=False)
    return U * np.geomspace(1, 10 ** -rng.uniform(1, 10), D) @ Vt


HARD_KINDS = {
    "polynomials of degree 5 to 11": lambda rng, N, D: _powers(
        rng.uniform(size=N) * 10 ** rng.uniform(-2, 3), D + 3
    ),
    "polynomials far from zero": lambda rng, N, D: _powers(
        rng.uniform(size=N) + rng.uniform(1, 8), min(D, 5)
    ),
    "condition numbers to 1e10": _nearly_dependent,
    "units from 1e-100 to 1e100": lambda rng, N, D: (
        rng.normal(size=(N, D)) * 10 ** rng.uniform(-100, 100, D)
    ),
    "offsets to 1e10": lambda rng, N, D: rng.normal(size=(N, D)) + 10 ** rng.uniform(0, 10, D),
    "rows from 1e-5 to 1e5": lambda rng, N, D: (
        rng.normal(size=(N, D)) * 10 ** rng.uniform(-5, 5, (N, 1))
    ),
}


def hard_problem(kind, seed):
    """Full rank, with effects of very different sizes and noise from tiny to overwhelming.

    Half the time the noise is at right angles to the columns, as in NIST's Wampler sets.
    """
    rng = np.random.default_rng(seed)
    N = int(rng.choice([20, 50, 150]))
    X = HARD_KINDS[kind](rng, N, int(rng.integers(2, 9)))
    effects = rng.normal(size=X.shape[1]) * 10 ** rng.uniform(-rng.choice([0, 2, 6]), 0, X.shape[1])
    noise = rng.normal(size=N)
    if rng.random() < 0.5:
        Q, _ = np.linalg.qr(np.column_stack([np.ones(N), X - X.mean(axis=0)]))
        noise -= Q @ (Q.T @ noise)
    return X, X @ (effects / X.std(axis=0)) + rng.normal() + noise * 10 ** rng.uniform(-12, 3)


def _bumps(rng, N, D):
    return np.exp(-((rng.uniform(size=(N, 1)) - np.linspace(0, 1, D)) ** 2) / (2 * 0.15**2))


def _dependent(rng, N, D):
    X = rng.normal(size=(N, D))
    return np.column_stack([X, X[:, 0], -2 * X[:, 1], X[:, 0] + X[:, 2], np.full(N, 0.1)])


def _outlier(rng, N, D):
    return rng.normal(size=(N, D)) * np.where(np.arange(N) == 0, 1e6, 1)[:, None]


def _repeated_rows(rng, N, D):
    return rng.normal(size=(N, D))[np.arange(N) % (N - 3)]


AWKWARD_KINDS = {
    "plain": lambda rng, N, D: rng.normal(size=(N, D)),
    "polynomial": lambda rng, N, D: _powers(rng.uniform(0, 5, N), min(D, 7)),
    "bumps": _bumps,
    "dependent": _dependent,
    "one-hot": lambda rng, N, D: np.eye(D)[rng.integers(D, size=N)],
    "mixed units": lambda rng, N, D: rng.normal(size=(N, D)) * 10 ** rng.uniform(-5, 5, D),
    "offsets": lambda rng, N, D: rng.normal(size=(N, D)) + 10 ** rng.uniform(0, 9, D),
    "outlier": _outlier,
    "repeated rows": _repeated_rows,
}


def awkward_problem(kind, N, D, seed=0):
    """Designs that break fast methods, with a noisy target."""
    rng = np.random.default_rng(seed)
    X = AWKWARD_KINDS[kind](rng, N, D)
    spread = X.std(axis=0)
    w = rng.normal(size=X.shape[1]) / np.where(spread > 1e-9, spread, 1)
    return X, (X - X[-1]) @ w + 0.3 * rng.normal(size=N)
