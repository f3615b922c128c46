"""The figures of 17_study."""

from collections.abc import Callable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from linlab_kit.figures.canvas import BLACK, BLUE, GREEN, GREY, ORANGE, SKY, VERMILION, figure

Answer = Callable[..., Any]
Table = Any  # a pandas DataFrame

_UNITS = {
    "age": "years",
    "weight": "pounds",
    "sitting": "minutes a day",
    "waist": "cm",
    "pulse": "beats a minute",
    "cholesterol": "mg/dL",
    "recall": "months",
    "diastolic": "mmHg",
}
_BASELINES = ("always the mean", "linear fit")


def rmse(misses: Any) -> float:
    return float(np.sqrt(np.mean(np.square(misses))))


@figure
def histograms(table: Table) -> None:
    canvas, grid = plt.subplots(2, 4, figsize=(9.5, 4.6), sharey=True)
    for axes, (name, unit) in zip(grid.flat, _UNITS.items(), strict=True):
        axes.hist(table[name].dropna(), 30, color=BLUE, log=True)
        axes.set(xlabel=f"{name} ({unit})", title=f"{table[name].isna().sum()} gaps")
        axes.locator_params(axis="x", nbins=4)
        axes.minorticks_off()
    canvas.supylabel("rows (log scale)", fontsize=10)


@figure
def two_readings(table: Table) -> None:
    pairs = table.pivot(index="person", columns="reading", values="diastolic")[[1, 2]].dropna()
    first, second = pairs.to_numpy().T
    _, panels = plt.subplots(1, 2, figsize=(7.6, 3.8), sharex=True, sharey=True)
    for axes, other, whose in zip(
        panels, (second, np.roll(second, 1)), ("the same person's", "someone else's"), strict=True
    ):
        axes.plot(first, other, "o", color=BLUE, alpha=0.25, markeredgewidth=0)
        axes.set(xlabel="first reading (mmHg)", ylabel=f"{whose} second (mmHg)", aspect="equal")
        axes.set_title(f"correlation {np.corrcoef(first, other)[0, 1]:.2f}")


def copying_error(table: Table, folds: np.ndarray) -> float:
    """The cross-validated RMSE of giving each row the target of the training row most like it."""
    X = table[["age", "weight", "waist", "pulse", "cholesterol"]]
    Z, t = ((X - X.mean()) / X.std()).fillna(0).to_numpy(), table["diastolic"].to_numpy()
    distances = np.sum(Z**2, axis=1) - 2 * Z @ Z.T  # less a constant in each row
    distances[folds[:, None] == folds] = np.inf
    return rmse(t[distances.argmin(axis=1)] - t)


@figure
def copying(table: Table, by_row: Any, by_person: Any) -> None:
    errors = [copying_error(table, np.asarray(folds)) for folds in (by_row, by_person)]
    _, axes = plt.subplots(figsize=(6.8, 2.6))
    bars = axes.barh(["your colleague's folds", "your folds"], errors, color=[ORANGE, BLUE])
    axes.bar_label(bars, fmt="%.1f", padding=3)
    spread = table["diastolic"].std()
    axes.axvline(spread, color=BLACK, linestyle="--", linewidth=1)
    axes.secondary_xaxis("top").set_xticks([spread], [f"always the mean: {spread:.1f}"])
    axes.set(xlabel="cross-validated RMSE of copying the nearest row (mmHg)")
    axes.margins(x=0.1)
    axes.invert_yaxis()


@figure
def fold_errors(table: Table, folds: Any, baselines: Any) -> None:
    folds, t = np.asarray(folds), table["diastolic"].to_numpy()
    canvas, axes = plt.subplots(figsize=(6.4, 3.7))
    numbers = np.unique(folds)
    errors = [[rmse((np.asarray(y) - t)[folds == k]) for k in numbers] for y in baselines]
    axes.vlines(numbers, errors[0], errors[1], color=GREY, linewidth=1)
    for each, name, marker, colour in zip(errors, _BASELINES, "os", (SKY, GREEN), strict=True):
        axes.plot(numbers, each, marker, color=colour, markersize=8, label=name)
    axes.set(xlabel="fold held out", ylabel="RMSE (mmHg)", xticks=numbers)
    canvas.legend(loc="outside lower center", ncols=2)


def redrawn(people: Any, count: int, seed: int = 0) -> np.ndarray:
    """`count` rows of person numbers, each row a draw of as many people, with replacement."""
    everyone = np.unique(people)
    return np.random.default_rng(seed).choice(everyone, (count, len(everyone)))


def paired_and_not(paired_bootstrap: Answer) -> dict[str, np.ndarray]:
    """Resampled differences between two simulated methods, whose misses are much alike."""
    rng = np.random.default_rng(17)
    people = np.arange(200).repeat(3)
    better = rng.normal(0, 10, 200)[people] + rng.normal(0, 3, 600)
    worse, perfect = 1.06 * better + rng.normal(0, 2, 200)[people], np.zeros(600)
    first, second = redrawn(people, 500, 1), redrawn(people, 500, 2)
    apart = np.subtract(
        paired_bootstrap(people, worse, perfect, first),
        paired_bootstrap(people, better, perfect, second),
    )
    together = np.asarray(paired_bootstrap(people, worse, better, first))
    return {"other people for each method": apart, "the same people for both": together}


@figure
def pairing(paired_bootstrap: Answer) -> None:
    _, panels = plt.subplots(2, figsize=(6.4, 4.2), sharex=True)
    for axes, (name, gains), colour in zip(
        panels, paired_and_not(paired_bootstrap).items(), (ORANGE, BLUE), strict=True
    ):
        low, high = np.percentile(gains, [2.5, 97.5])
        axes.hist(gains, np.linspace(-2, 3, 51), color=colour)
        axes.axvline(0, color=BLACK, linewidth=1)
        axes.set(ylabel="resamples", title=f"With {name}: 95% interval {low:.2f} to {high:.2f}")
    panels[1].set_xlabel("RMSE of simulated method A, less that of B (mmHg)")


def intervals(
    paired_bootstrap: Answer, table: Table, y: Any, baselines: Any
) -> dict[str, tuple[float, ...]]:
    """For the RMSE of `y`, and its gain over each baseline: the value and the interval's ends."""
    people, t = table["person"].to_numpy(), table["diastolic"].to_numpy()
    mine, samples = np.asarray(y) - t, redrawn(people, 500)
    pairs = {"yours": (mine, 0 * t)}
    pairs |= {n: (np.asarray(b) - t, mine) for n, b in zip(_BASELINES, baselines, strict=True)}
    return {
        name: (
            rmse(a) - rmse(b),
            *np.percentile(paired_bootstrap(people, a, b, samples), [2.5, 97.5]),
        )
        for name, (a, b) in pairs.items()
    }


def _gains(axes: Axes, found: Mapping[str, tuple[float, ...]]) -> None:
    for height, name in enumerate(_BASELINES):
        gain, low, high = found[name]
        axes.plot([low, high], [height, height], color=VERMILION)
        axes.plot(gain, height, "o", color=VERMILION, markersize=7)
        words = f"over {name} (RMSE {found['yours'][0] + gain:.2f}):\n"
        words += f"{gain:.2f}, from {low:.2f} to {high:.2f}"
        backing = {"facecolor": "white", "linewidth": 0, "pad": 1}
        place = axes.get_yaxis_transform()
        axes.text(0.5, height - 0.14, words, ha="center", transform=place, bbox=backing)
    axes.axvline(0, color=GREY, linewidth=1)
    axes.set(xlabel="your gain in RMSE, and its 95% interval (mmHg)", yticks=[], ylim=(1.4, -0.7))
    axes.spines["left"].set_visible(False)


@figure
def gains(paired_bootstrap: Answer, table: Table, y: Any, baselines: Any) -> None:
    found = intervals(paired_bootstrap, table, y, baselines)
    _, axes = plt.subplots(figsize=(6, 3))
    _gains(axes, found)
    axes.set_title(f"Your cross-validated RMSE: {found['yours'][0]:.2f} mmHg")


@figure
def final_test(
    paired_bootstrap: Answer, table: Table, y: Any, baselines: Any, claim: float
) -> None:
    found = intervals(paired_bootstrap, table, y, baselines)
    canvas, (left, right) = plt.subplots(1, 2, figsize=(8.8, 4))
    left.plot(y, table["diastolic"], "o", color=BLUE, alpha=0.2, markeredgewidth=0)
    ends = [np.min(y), np.max(y)]
    left.plot(ends, ends, "--", color=BLACK, linewidth=1)
    left.set(xlabel="prediction y (mmHg)", ylabel="reading t (mmHg)")
    _gains(right, found)
    error, low, high = found["yours"]
    canvas.suptitle(
        f"{table['person'].nunique()} new people. You claimed an RMSE of {claim:.2f}, "
        f"and got {error:.2f} (95% interval {low:.2f} to {high:.2f})",
        fontsize=11,
    )
