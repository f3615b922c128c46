"""Other answers to the lesson's exercises, and the numbers in its prose."""

import numpy as np
import pytest
from course_tools import exercises, prose

import linlab
from linlab_kit import data
from linlab_kit.figures.basis_functions import yearly_means
from linlab_kit.samples import sample_for

WAVES = """
def fourier_basis(x, harmonics, period{default}):
    Phi = np.ones((len(x), 2 * harmonics + 1){dtype})
    angles = 2 * np.pi * np.outer({turns}, np.arange(1, harmonics + 1))
    Phi[:, 1::2], Phi[:, 2::2] = np.sin(angles), np.cos(angles)
    return Phi
"""


def waves(turns="x / period", default="=1.0", dtype=""):
    return WAVES.format(turns=turns, default=default, dtype=dtype)


def of_z(values, z="np.subtract.outer(x, c) / s"):
    """The ones, then `values`, an expression in z: the distances from the centres, in widths."""
    return f"lambda x, c, s: (lambda z: np.c_[np.ones(len(x)), {values}])({z})"


def picture(
    points="axes.plot(x, t, 'o')",
    curve="axes.plot(grid, f(grid))",
    labels="xlabel='hours', ylabel='level'",
):
    return f"""
    def plot_bump_fit(x, t, centers, width, grid):
        w = np.linalg.pinv(gaussian_basis(x, centers, width)) @ t
        f = lambda inputs: gaussian_basis(inputs, centers, width) @ w
        _, axes = plt.subplots()
        {curve}
        {points}
        axes.set({labels})
    """


RIGHT = {
    "plot_bump_fit": [
        picture(),
        picture("axes.scatter(x, t, label='samples'); axes.legend(); axes.axhline(0)"),
        picture(curve="fine = np.linspace(grid[0], grid[-1], 500); axes.plot(fine, f(fine), '--')"),
    ],
    "polynomial_basis": [
        "lambda x, degree: np.vander(x * 1.0, degree + 1, increasing=True)",
        "lambda x, degree: [[float(v) ** k for k in range(degree + 1)] for v in x]",
        "lambda x, degree: [[float(v**k) for k in range(degree + 1)] for v in x.tolist()]",
        "lambda x, degree: np.polynomial.polynomial.polyvander(x, degree)",
        "lambda x, degree: np.cumprod(np.column_stack([np.ones(len(x))] + [x] * degree), axis=1)",
    ],
    "fourier_basis": [
        waves(),
        waves("x % period / period"),
        """
        def fourier_basis(x, harmonics, period=1):
            from math import cos, sin, tau
            ks = range(1, harmonics + 1)
            return [[1] + [f(tau * k * v / period) for k in ks for f in (sin, cos)] for v in x]
        """,
        """
        def fourier_basis(x, harmonics, period=1.0):
            z, columns = np.exp(2j * np.pi * x / period), [x * 0 + 1]
            for k in range(harmonics):
                columns += [(z ** (k + 1)).imag, (z ** (k + 1)).real]
            return np.array(columns).T
        """,
    ],
    "gaussian_basis": [
        """
        def gaussian_basis(x, centers, width):
            bumps = np.exp(-np.subtract.outer(x, centers) ** 2 / (2 * width**2 + 1e-12))
            return np.insert(bumps, 0, 1, axis=1)
        """,
        of_z("np.exp(-0.5 * z * z)"),
        of_z("np.exp(-z / (2 * s * s))", "x[:, None] ** 2 - 2 * np.outer(x, c) + c**2"),
        """
        def gaussian_basis(x, centers, s):
            import math
            return [[1] + [math.exp(-((v - c) / s) ** 2 / 2) for c in centers] for v in x]
        """,
    ],
    "sigmoid_basis": [
        of_z("(1 + np.tanh(z / 2)) / 2"),
        of_z("np.exp(-np.logaddexp(0, -z))"),
        of_z("1 / (1 + np.exp(-np.clip(z, -20, 20)))"),
        of_z("np.where(z > 0, 1 / (1 + np.exp(-z)), np.exp(z) / (1 + np.exp(z)))"),
        """
        def sigmoid_basis(x, centers, width):
            from math import exp
            def step(z):
                return 1 / (1 + exp(-z)) if z > 0 else exp(z) / (1 + exp(z))
            return [[1] + [step((v - c) / width) for c in centers] for v in x]
        """,
    ],
}

WRONG = {
    "plot_bump_fit": [
        picture(points="pass"),
        picture(points="axes.scatter(x, f(x))"),
        picture(points="axes.scatter(np.sort(x), t)"),
        picture(curve="axes.plot(f(grid))"),
        picture(curve="axes.plot(grid, np.interp(grid, np.sort(x), f(np.sort(x))))"),
        picture(labels="xlabel='hours'"),
    ],
    "polynomial_basis": [
        "lambda x, degree: np.vander(x, degree + 1, increasing=True)",
        "lambda x, degree: np.vander(np.sort(x) * 1.0, degree + 1, increasing=True)",
        "lambda x, degree: np.squeeze(x[:, None] ** np.arange(degree + 1.0))",
        "lambda x, degree: abs(x[:, None]) ** np.arange(degree + 1.0)",
        "lambda x, degree: x[:, None] ** np.arange(1.0, degree + 2) / x[:, None]",
        "lambda x, degree: (x[:, None] ** np.arange(degree + 1.0)).astype(np.float32)",
    ],
    "fourier_basis": [
        waves(default=""),
        waves(default="=2 * np.pi"),
        waves(dtype=", x.dtype"),
        waves("x % 1 / period"),
        waves("abs(x) / period"),
        waves("(x - x.min()) / period"),
    ],
    "gaussian_basis": [
        of_z("np.exp(-z * z / 2)", "(x[:, None] - np.sort(c)) / s"),
        of_z("np.exp(-z * z / 2)", "(x[:, None] - c) / (s + 1e-6)"),
        of_z("np.exp(-z * z / 2)", "(x[:, None] - c.astype(x.dtype)) / s"),
        of_z("np.exp(-z * z / 2)", "np.squeeze(x[:, None] - c) / s"),
    ],
    "sigmoid_basis": [
        """
        def sigmoid_basis(x, centers, width):
            grown = np.exp((x[:, None] - centers) / width)
            return np.insert(np.nan_to_num(grown / (1 + grown)), 0, 1, axis=1)
        """,
        of_z("1 / (1 + np.exp(-np.clip(z, -10, 10)))"),
        of_z("1 / (1 + np.vectorize(__import__('math').exp)(-z))"),
        of_z("np.nan_to_num(np.exp(z) / (1 + np.exp(z)))"),
        of_z("1 - np.exp(-z) / (1 + np.exp(-z))"),
        of_z("1 / (1 + np.outer(np.exp(-x / s), np.exp(c / s)))"),
        of_z("1 / (1 + np.exp(-z))", "(x[:, None] - np.sort(c)) / s"),
    ],
}

# Changed lines that pass, and why each is still right.
EQUIVALENT = {}


def miss(design, t):
    return linlab.rmse(design @ linlab.least_squares(design, t), t)


def test_the_numbers_in_the_prose():
    record, text = data.co2(), prose("06_basis_functions")
    years, t = record.column("year"), record.t
    powers = {degree: linlab.polynomial_basis((years - 1980) / 20, degree) for degree in (1, 2, 9)}
    both = np.column_stack([powers[2], linlab.fourier_basis(years, 2)[:, 1:]])
    row = np.rint(linlab.fourier_basis(np.array([0.25]), 2)[0]).astype(int)
    for phrase in (
        f"Since {int(years.min())},",
        f"{len(t)} weekly readings, up to the end of {int(years.max())}.",
        f"here {miss(powers[1], t):.2f} ppm",
        f"falls to {miss(powers[2], t):.2f} ppm. Degree 9 only reaches {miss(powers[9], t):.2f}.",
        f"{both.shape[1]} weights describe {len(t)} readings with an RMSE of {miss(both, t):.2f} ",
        f"the row ${tuple(row.tolist())}$",
        f"= {np.exp(-0.5):.3f}$",
        rf"about ${np.iinfo(np.int64).max / 1e18:.0f} \times 10^{{18}}$",
    ):
        assert phrase in text


def test_the_forecasts_fit_alike_and_then_part():
    record = data.co2()
    x, t = yearly_means(record.column("year"), record.t)
    past, centres = x < 1990, np.linspace(1960, 1990, 6)
    designs = (
        linlab.polynomial_basis((x - 1980) / 20, 2),
        linlab.gaussian_basis(x, centres, 6.0),
        linlab.sigmoid_basis(x, centres, 3.0),
    )
    assert "RMSE under 0.6 ppm" in prose("06_basis_functions")
    assert max(miss(design[past], t[past]) for design in designs) < 0.6
    powers, bumps, steps = (d[-1] @ linlab.least_squares(d[past], t[past]) for d in designs)
    assert powers > steps + 10 > bumps + 20


def test_the_seasons_are_lopsided_and_the_record_turns_too_often_for_a_polynomial():
    record = data.co2()
    years, months = record.column("year"), np.arange(0, 12, 0.01)
    trend = linlab.polynomial_basis((years - 1980) / 20, 2)
    w = linlab.least_squares(np.c_[trend, linlab.fourier_basis(years, 2)[:, 1:]], record.t)[3:]
    season = linlab.fourier_basis(months, 2, 12)[:, 1:] @ w
    peak, trough = months[season.argmax()], months[season.argmin()]
    assert 4 < peak < 5  # May
    assert trough - peak == pytest.approx(4.5, abs=0.1)
    turns = np.diff(np.sign(np.diff(linlab.fourier_basis(years, 2)[:, 1:] @ w)))
    assert np.count_nonzero(turns) == pytest.approx(87, abs=1)


def test_a_students_own_route_gives_the_marked_answers():
    questions, day = exercises("06_basis_functions"), np.arange(0, 24, 0.1)

    def features(hours):  # with the ones twice, and the time in days
        return np.c_[linlab.polynomial_basis(hours / 24, 1), linlab.fourier_basis(hours, 1, 24)]

    for student in range(100):
        mine = hours, levels = sample_for(student, questions["my_forecast"].sample)
        w = linlab.least_squares(features(hours), levels)
        forecast = round(features(np.array([81.0]))[0] @ w, 1)
        peak = day[np.argmax(features(day)[:, -2:] @ w[-2:])]
        assert abs(forecast - questions["my_forecast"].reference(mine)) < 0.051
        assert abs(peak - questions["my_peak_hour"].reference(mine)) < 0.051
        assert 1 < peak < 23
