"""Every public function, on a table and on one with ten times its rows."""

import inspect
from functools import partial

import numpy as np
import timing

import linlab
from library.calls import FUNCTIONS, sample_arguments

ROWS, COLUMNS = 3000, 30
# These build or solve an N x N matrix, so they get fewer rows.
SQUARE = ("kernel_ridge", "kernel_ridge_cv_costs", "kernel_predict")


def arguments(name, rows):
    rng = np.random.default_rng(rows)
    X = rng.standard_normal((rows, COLUMNS))
    t = X[:, :5].sum(axis=1) + rng.standard_normal(rows)
    chosen = {"degree": 5, "degrees": range(6), "harmonics": 5, "batch_size": 32, "steps": 100}
    chosen |= {"lams": np.geomspace(1, 1e-3, 20), "folds": linlab.kfold_indices(rows, 5, rng)}
    chosen |= {"B": X[:100], "width": 5.0}
    chosen |= {"samples": rng.integers(rows, size=(20, rows))}
    if name in ("l2_penalty", "lq_penalty"):
        chosen["w"] = t
    taken = inspect.signature(getattr(linlab, name)).parameters
    return sample_arguments(name, X, t) | {k: v for k, v in chosen.items() if k in taken}


def growth_table():
    yield ["function", "rows", "time", "with ten times the rows", "growth"]
    for name in FUNCTIONS:
        rows = ROWS // 20 if name in SQUARE else ROWS
        small, large = (
            timing.best_time(partial(getattr(linlab, name), **arguments(name, n)))
            for n in (rows, 10 * rows)
        )
        times = map(timing.format_seconds, (small, large))
        yield [f"`{name}`", f"{rows:,}", *times, f"{large / small:.1f}x"]
