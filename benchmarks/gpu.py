"""All that needs a GPU: the tests on a card, then the library beside other ways to use one.

With no card it runs the same path, at a small size, on PyTorch's CPU tensors, and says so.
"""

import argparse
import importlib
import importlib.util
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import gpu_peers
import numpy as np

import linlab
from linlab._arrays import to_numpy
from linlab_grader.gpu.cards import NoCard, find_cards
from linlab_grader.grade.grading import usable_cores

ROOT = Path(__file__).parents[1]
FOLDS, LAMS, STEPS, ALPHA = 5, 50, 1000, 0.01
OVER_THE_CPUS, OVER_A_PEER = 20, 2


@dataclass(frozen=True)
class Place:
    name: str
    put: Callable[[np.ndarray], Any]
    wait: Callable[[], object] = lambda: None
    himalaya: str = ""  # its name for this back end


def places(on_a_card: bool) -> list[Place]:
    found = []
    if on_a_card:
        cupy = importlib.import_module("cupy")
        found.append(Place("CuPy", cupy.asarray, cupy.cuda.Device().synchronize, "cupy"))
    if importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        if not on_a_card:
            found.append(Place("PyTorch on the CPU", torch.asarray, himalaya="torch"))
        elif torch.cuda.is_available():
            put = partial(torch.asarray, device="cuda")
            found.append(Place("PyTorch", put, torch.cuda.synchronize, "torch_cuda"))
    return found


def timed(work: Callable[[], Any], place: Place) -> tuple[float, Any]:
    """The best of three runs, of which the first warms up. One of over 10 s is run once."""
    best = np.inf
    for _ in range(3):
        place.wait()
        started = time.perf_counter()
        result = work()
        place.wait()
        best = min(best, time.perf_counter() - started)
        if best > 10:
            break
    return best, result


def costs_in(result: Any) -> np.ndarray:
    return to_numpy(result[-1] if isinstance(result, tuple) else result)


def compare(name: str, arguments: tuple[Any, ...], where: list[Place]) -> None:
    ours, plain = getattr(linlab, name), getattr(gpu_peers, f"plain_{name}")
    on_cpus, right = timed(partial(ours, *arguments), Place("NumPy", np.asarray))
    for place in where:
        given = [place.put(a) if isinstance(a, np.ndarray) else a for a in arguments]
        (seconds, found), (slower, theirs) = (
            timed(partial(f, *given), place) for f in (ours, plain)
        )
        for result in (found, theirs):
            np.testing.assert_allclose(costs_in(result), costs_in(right), rtol=5e-3)
        cells = [f"{seconds:.3g} s", *(f"{s:.3g} s, {s / seconds:.1f}x" for s in (on_cpus, slower))]
        print(f"| {name} | {place.name} | {' | '.join(cells)} | ", end="", flush=True)
        print(f"{himalayas(name, given, place, seconds)} |", flush=True)


def himalayas(name: str, given: list[Any], place: Place, ours: float) -> str:
    if not (peer := getattr(gpu_peers, f"himalaya_{name}", None)):
        return "has none"
    if not importlib.util.find_spec("himalaya"):
        return "not installed"
    try:
        seconds, _ = timed(partial(peer, *given, place.himalaya), place)
    except (MemoryError, RuntimeError) as error:  # its SVD needs many copies of X
        return f"fails: {type(error).__name__}"
    return f"{seconds:.3g} s, {seconds / ours:.1f}x"


def benchmark(rows: int, columns: int, where: list[Place]) -> None:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, columns), np.float32)
    w = rng.standard_normal(columns, np.float32) * (rng.random(columns) < 0.1)
    t = X @ w + rng.standard_normal(rows, np.float32)
    folds = linlab.kfold_indices(rows, FOLDS, rng)
    lams = np.geomspace(1, 1e-3, LAMS, dtype=np.float32)
    print(f"\n{rows:,} x {columns} simulated float32 values, already on the device.")
    print(
        f"{FOLDS} folds, {LAMS} values of λ, {STEPS} steps. Ratios are over the library's time.\n"
    )
    headings = [f"library on {usable_cores()} CPU cores (target {OVER_THE_CPUS}x)"]
    headings += [f"{peer} (target {OVER_A_PEER}x)" for peer in ("the plain way", "himalaya")]
    print(f"| job | arrays | library | {' | '.join(headings)} |\n{'| --- ' * 6}|")
    compare("ridge_cv_costs", (X, t, lams, folds), where)
    compare("lasso_cv_costs", (X, t, lams, folds), where)
    compare("gradient_descent", (X, t, ALPHA, STEPS), where)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-tests", action="store_true")
    args = parser.parse_args()
    try:
        card, size, switch = find_cards()[0].name, (1_000_000, 500), "LINLAB_ON_A_CARD"
    except NoCard as why:
        card, size, switch = "", (10_000, 50), "LINLAB_STAND_IN"
        print(
            f"NO GPU: {why}.\nPyTorch's CPU tensors stand in. Nothing below says anything of a GPU."
        )
    if not (where := places(bool(card))):
        sys.exit("PyTorch is not installed either, so nothing was run.")
    tests = [sys.executable, "-m", "pytest", "-q", "tests/gpu/test_on_a_card.py"]
    status = (
        0 if args.no_tests else subprocess.call(tests, cwd=ROOT, env=os.environ | {switch: "1"})
    )
    print(f"\nCard: {card or 'none'}")
    benchmark(*size, where)
    return status


if __name__ == "__main__":
    sys.exit(main())
