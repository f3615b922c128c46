"""The figures of 13_capstone, and its simulated practice cohort."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np

from linlab_kit.data import DataSet
from linlab_kit.figures.canvas import BLACK, BLUE, GREEN, GREY, SKY, VERMILION, figure

# Name: the axis label, and the least and greatest value.
_MEASUREMENTS = {
    "age": ("age (years)", 20, 90),
    "platelets": ("platelets (10⁹/L)", 150, 450),
    "bmi": ("BMI (kg/m²)", 17, 42),
    "haematocrit": ("haematocrit (fraction)", 0.3, 0.55),
    "glucose": ("glucose (mmol/L)", 3, 9),
    "pressure": ("pressure (mmHg)", 90, 190),
    "cholesterol": ("cholesterol (mg/dL)", 120, 300),
}


def practice_cohort() -> DataSet:
    """500 simulated patients. The effects are made up, and are not those of any marked cohort."""
    rng = np.random.default_rng(13)
    labels, low, high = zip(*_MEASUREMENTS.values(), strict=True)
    shares = rng.beta(1.5, 1.5, (500, len(labels)))
    X = (np.array(low) + np.subtract(high, low) * shares).round(3)
    age, _, bmi, haematocrit, _, pressure, _ = 2 * shares.T - 1
    effects = 30 * age + 55 * (bmi + 0.2) ** 2 + 24 * np.exp(1.3 * pressure)
    t = rng.normal(110 + effects + 45 * (haematocrit - 0.15) ** 2, 6).round(1)
    return DataSet(
        np.column_stack([X, X[:, 0]]),
        t,
        [*_MEASUREMENTS, "age_again"],
        [*labels, "age again (years)"],
        "severity (points)",
    )


def example_csv() -> str:
    """The text of a file of 150 simulated patients, with a few measurements left blank."""
    cohort = practice_cohort()
    values = np.column_stack([cohort.columns("age", "bmi", "haematocrit", "pressure"), cohort.t])
    rows = [[f"{value:.3g}" for value in row] for row in values[:150]]
    for row in range(1, len(rows), 25):
        rows[row][row % 4] = ""
    return "\n".join(["age,bmi,haematocrit,pressure,severity", *map(",".join, rows)])


@figure
def against_each_column(
    X: np.ndarray, values: np.ndarray, labels: Sequence[str], label: str, title: str
) -> None:
    canvas, grid = plt.subplots(2, len(labels) // 2, figsize=(9.5, 4.4), sharey=True)
    for axes, x, name in zip(grid.flat, X.T, labels, strict=True):
        axes.plot(x, values, "o", color=BLUE, alpha=0.4, markersize=3, markeredgewidth=0)
        if values.min() < 0 < values.max():
            axes.axhline(0, color=GREY, linewidth=1)
        axes.set_xlabel(name.replace(" (", "\n("), fontsize=9)
        axes.locator_params(nbins=4)
    canvas.supylabel(label, fontsize=10)
    canvas.suptitle(title, fontsize=11)


@figure
def correlations(X: np.ndarray, names: Sequence[str]) -> None:
    table = np.corrcoef(X.T)
    canvas, axes = plt.subplots(figsize=(6, 4.6))
    image = axes.imshow(table, cmap="PuOr_r", vmin=-1, vmax=1)
    for row, column in np.argwhere(np.tril(abs(table) > 0.6, -1)):
        text = f"{table[row, column]:.2f}"
        axes.text(column, row, text, color="white", ha="center", va="center", fontsize=8)
    axes.set_xticks(range(len(names)), names)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="column", ylabel="column", title="Some columns say nearly the same thing")
    canvas.colorbar(image, label="correlation")


@figure
def tiers(baselines: dict[str, float], limits: Sequence[float], yours: float) -> None:
    _, axes = plt.subplots(figsize=(7, 3))
    bars = axes.barh(
        [*baselines, "your fit_predict"],
        [*baselines.values(), yours],
        color=[*[SKY] * len(baselines), VERMILION],
    )
    axes.bar_label(bars, fmt="%.1f", padding=3)
    for limit in limits:
        axes.axvline(limit, color=BLACK, linestyle="--", linewidth=1)
    names = [f"tier {number} limit" for number in range(1, len(limits) + 1)]
    axes.secondary_xaxis("top").set_xticks(limits, names)
    axes.set(xlabel="RMSE on the simulated test patients (points)")
    axes.margins(x=0.1)
    axes.invert_yaxis()


@figure
def fold_errors(yours: Sequence[float], mean: Sequence[float]) -> None:
    numbers = np.arange(1, len(yours) + 1)
    _, axes = plt.subplots(figsize=(6.4, 3.4))
    for shift, errors, colour, label in (
        (-0.2, mean, SKY, "always the mean"),
        (0.2, yours, VERMILION, "your fit_predict"),
    ):
        axes.bar_label(
            axes.bar(numbers + shift, errors, 0.4, color=colour, label=label), fmt="%.0f"
        )
    axes.set(xlabel="fold held out", ylabel="RMSE (points)", title="Five estimates of one error")
    axes.margins(y=0.25)
    axes.legend(loc="upper center", ncols=2)


@figure
def final_test(
    y: np.ndarray, t: np.ndarray, error: float, resampled: np.ndarray, baselines: dict[str, float]
) -> None:
    low, high = np.percentile(resampled, [2.5, 97.5])
    _, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.8), layout="none")
    plt.subplots_adjust(left=0.08, right=0.98, bottom=0.13, top=0.91, wspace=0.25)
    left.plot(t, y, "o", color=BLUE, alpha=0.6, markeredgewidth=0)
    left.plot([0, 350], [0, 350], "--", color=GREY, linewidth=1, label="perfect prediction")
    left.set(xlabel="target t (points)", ylabel="prediction y (points)")
    left.set_title(f"The {len(t)} test patients")
    left.legend(loc="upper left")
    if np.isfinite(resampled).all():
        right.stairs(*np.histogram(resampled, 30), fill=True, color=VERMILION, alpha=0.5)
        right.axvspan(low, high, color=GREY, alpha=0.15, zorder=0, label="your 95% interval")
    for (name, value), colour, dashes in zip(
        baselines.items(), (BLACK, GREEN), (":", "--"), strict=True
    ):
        right.axvline(value, color=colour, linestyle=dashes, label=f"{name}: {value:.1f}")
    right.set(xlabel="RMSE (points)", ylabel="bootstrap resamples")
    right.set_title(f"Your RMSE: {error:.1f} (95% interval {low:.1f} to {high:.1f})")
    right.margins(y=0.4)
    right.legend(loc="upper center", frameon=True, framealpha=1)
