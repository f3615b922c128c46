"""How 06_basis_functions is marked."""

import matplotlib.pyplot as plt
import numpy as np

import linlab
from linlab_grader import draws
from linlab_grader.checks import Exercise, Figure, OwnSample, Practice, Question

NO_ONES = "The column of ones is missing. It comes first, and its weight is the bias."
ONES_LAST = "The ones are there, but in the last column. They go first."


def jumbled(rng, n):
    """Inputs of both signs that are neither rising nor falling."""
    x = np.sort(draws.floats(rng, n))
    x[0], x[-1] = -abs(x[0]) - 0.2, abs(x[-1]) + 0.2
    return np.roll(x, n // 2)


polynomial_basis = Exercise(
    linlab.polynomial_basis,
    hints=[
        "Column k holds every input to the power k. The power 0 gives the ones.",
        "`x.astype(float)` makes a copy in floats. `np.column_stack` stands a list of columns "
        "side by side.",
        "Fill in the gaps:\nx = ___\nreturn np.column_stack([___ for k in range(___)])",
    ],
)


@polynomial_basis.group("everyday data", 1)
def _(rng):
    return ((jumbled(rng, n), degree) for n, degree in ((5, 3), (11, 2), (7, 9)))


@polynomial_basis.group("degrees 0 and 1, one sample, a square result, and zero", 0.5)
def _(rng):
    yield from ((jumbled(rng, n), degree) for n, degree in ((5, 0), (6, 1), (1, 3), (4, 3), (1, 0)))
    yield np.array([1.5, 0, draws.nonzero(rng), 1.5]), 2


@polynomial_basis.group("integers, even where their powers would overflow", 0.5)
def _(rng):
    yield rng.permutation(np.arange(-3, 4)), 3
    yield rng.integers(1958, 2002, 4), 6
    yield rng.integers(1958, 2002, 3) * [1, -1, 1], 13  # too large for float32 as well


@polynomial_basis.mistake(
    "stops-one-short", "The highest power is missing. `range(n)` stops before n."
)
def _(x, degree):
    return x[:, None] ** np.arange(degree, dtype=float)


@polynomial_basis.mistake("missing-ones", NO_ONES)
def _(x, degree):
    return x[:, None] ** np.arange(1.0, degree + 1)


@polynomial_basis.mistake("ones-last", ONES_LAST)
def _(x, degree):
    return np.column_stack([x[:, None] ** np.arange(1.0, degree + 1), np.ones(len(x))])


@polynomial_basis.mistake(
    "ones-twice", "There are two columns of ones. The power 0 is one already."
)
def _(x, degree):
    return np.column_stack([np.ones(len(x)), x[:, None] ** np.arange(degree + 1.0)])


@polynomial_basis.mistake(
    "highest-power-first",
    "The powers run from high to low, as `np.vander`'s do by default. The ones go first.",
)
def _(x, degree):
    return np.vander(x.astype(float), degree + 1)


@polynomial_basis.mistake(
    "powers-shifted", "Your powers start at 1. The first column is x to the 0."
)
def _(x, degree):
    return x[:, None] ** np.arange(1.0, degree + 2)


@polynomial_basis.mistake("multiples-not-powers", "Those are multiples of x. A power is `**`.")
def _(x, degree):
    return x[:, None] * np.arange(degree + 1.0)


@polynomial_basis.mistake(
    "squared-repeatedly",
    "Each column is the square of the last. It should be only one power higher.",
)
def _(x, degree):
    return np.column_stack([np.ones(len(x)), x[:, None] ** (2.0 ** np.arange(degree))])


@polynomial_basis.mistake(
    "integer-overflow",
    "Large powers of integers have wrapped round. Turning them into floats afterwards is too late.",
)
def _(x, degree):
    return (x[:, None] ** np.arange(degree + 1)).astype(float)


@polynomial_basis.mistake(
    "degree-zero-has-x", "Degree 0 has only the ones, but yours has x as well."
)
def _(x, degree):
    return x[:, None] ** np.arange(max(degree, 1) + 1.0)


@polynomial_basis.mistake(
    "same-power", "Every column after the ones has the highest power. Each needs its own."
)
def _(x, degree):
    return np.column_stack([np.ones(len(x)), x[:, None] ** np.full(degree, float(degree))])


degree_nine = Practice(
    "degree_nine",
    "a",
    options="abc",
    reasons={
        "a": "An arch needs only one bend. The wobble needs about 87 turns, and degree 9 has "
        "at most 8.",
        "b": "Count the turns. The record rises and falls in each of over forty years. How "
        "often can such a polynomial turn?",
        "c": "It can turn at most 8 times. How many times does the record turn?",
    },
)


fourier_basis = Exercise(
    linlab.fourier_basis,
    hints=[
        "Start a list of columns with the ones. Each harmonic adds two more, which share one "
        "angle.",
        "The angle of harmonic k is 2πkx over the period. See `np.pi`, `np.sin`, `np.cos` and "
        "`np.column_stack`.",
        "Fill in the gaps:\n"
        "columns = [___]\n"
        "for k in range(___, ___):\n"
        "    angle = ___\n"
        "    columns += [___, ___]\n"
        "return np.column_stack(columns)",
    ],
)


@fourier_basis.group("everyday data", 1, atol=1e-9)
def _(rng):
    for n, harmonics in ((6, 2), (11, 1), (4, 3)):
        yield jumbled(rng, n), harmonics, abs(draws.nonzero(rng))


@fourier_basis.group("the period left out, or shorter than 1", 0.5, atol=1e-9)
def _(rng):
    yield jumbled(rng, 6), 2
    yield jumbled(rng, 4), 4, rng.uniform(0.6, 0.9)


@fourier_basis.group("integers, no harmonics, one sample and a square result", 0.5, atol=1e-9)
def _(rng):
    yield rng.permutation(np.arange(-2, 7)), 2, 7
    yield rng.permutation(6), 1, rng.uniform(2.2, 2.8)
    yield from ((jumbled(rng, n), harmonics, 2.5) for n, harmonics in ((4, 0), (1, 2), (5, 2)))


@fourier_basis.mistake("cosine-first", "Each cosine comes before its sine. The sine goes first.")
def _(x, harmonics, period=1.0):
    ks = range(1, harmonics + 1)
    waves = [f(2 * np.pi * k * x / period) for k in ks for f in (np.cos, np.sin)]
    return np.column_stack([np.ones(len(x)), *waves])


@fourier_basis.mistake(
    "sines-then-cosines",
    "All the sines come before the cosines. Keep each harmonic's pair together.",
)
def _(x, harmonics, period=1.0):
    ks = range(1, harmonics + 1)
    waves = [f(2 * np.pi * k * x / period) for f in (np.sin, np.cos) for k in ks]
    return np.column_stack([np.ones(len(x)), *waves])


@fourier_basis.mistake(
    "starts-at-zero", "Your harmonics start at k = 0, which is no wave at all. The first has k = 1."
)
def _(x, harmonics, period=1.0):
    ks = range(harmonics)
    waves = [f(2 * np.pi * k * x / period) for k in ks for f in (np.sin, np.cos)]
    return np.column_stack([np.ones(len(x)), *waves])


@fourier_basis.mistake(
    "stops-one-short", "The last harmonic is missing. `range` stops before its end."
)
def _(x, harmonics, period=1.0):
    ks = range(1, harmonics)
    waves = [f(2 * np.pi * k * x / period) for k in ks for f in (np.sin, np.cos)]
    return np.column_stack([np.ones(len(x)), *waves])


@fourier_basis.mistake("missing-ones", NO_ONES)
def _(x, harmonics, period=1.0):
    ks = range(1, harmonics + 1)
    waves = [f(2 * np.pi * k * x / period) for k in ks for f in (np.sin, np.cos)]
    return np.column_stack(waves)


@fourier_basis.mistake(
    "period-ignored", "These waves repeat every 1, whatever the period. Where does it go?"
)
def _(x, harmonics, period=1.0):
    ks = range(1, harmonics + 1)
    waves = [f(2 * np.pi * k * x) for k in ks for f in (np.sin, np.cos)]
    return np.column_stack([np.ones(len(x)), *waves])


@fourier_basis.mistake(
    "times-period", "A longer period makes your waves faster. It should make them slower."
)
def _(x, harmonics, period=1.0):
    ks = range(1, harmonics + 1)
    waves = [f(2 * np.pi * k * x * period) for k in ks for f in (np.sin, np.cos)]
    return np.column_stack([np.ones(len(x)), *waves])


@fourier_basis.mistake(
    "half-turn", "Your first wave takes two periods to repeat. What angle is a whole turn?"
)
def _(x, harmonics, period=1.0):
    ks = range(1, harmonics + 1)
    waves = [f(np.pi * k * x / period) for k in ks for f in (np.sin, np.cos)]
    return np.column_stack([np.ones(len(x)), *waves])


@fourier_basis.mistake(
    "missing-two-pi",
    "Your first wave turns by one radian in a period. It should make a whole turn.",
)
def _(x, harmonics, period=1.0):
    ks = range(1, harmonics + 1)
    waves = [f(k * x / period) for k in ks for f in (np.sin, np.cos)]
    return np.column_stack([np.ones(len(x)), *waves])


@fourier_basis.mistake(
    "same-frequency", "Every pair is the first harmonic again. Harmonic k is k times as fast."
)
def _(x, harmonics, period=1.0):
    ks = range(1, harmonics + 1)
    waves = [f(2 * np.pi * x / period) for k in ks for f in (np.sin, np.cos)]
    return np.column_stack([np.ones(len(x)), *waves])


@fourier_basis.mistake(
    "doubling-frequency", "Your waves double in speed: 1, 2, 4. Harmonics count up: 1, 2, 3."
)
def _(x, harmonics, period=1.0):
    ks = 2 ** np.arange(harmonics)
    waves = [f(2 * np.pi * k * x / period) for k in ks for f in (np.sin, np.cos)]
    return np.column_stack([np.ones(len(x)), *waves])


@fourier_basis.mistake(
    "divided-outside",
    "The period changes your waves' height, and not their speed. It belongs in the angle.",
)
def _(x, harmonics, period=1.0):
    ks = range(1, harmonics + 1)
    waves = [f(2 * np.pi * k * x) / period for k in ks for f in (np.sin, np.cos)]
    return np.column_stack([np.ones(len(x)), *waves])


@fourier_basis.mistake("rough-pi", "3.14 is too rough a value for π. NumPy has `np.pi`.")
def _(x, harmonics, period=1.0):
    ks = range(1, harmonics + 1)
    waves = [f(2 * 3.14 * k * x / period) for k in ks for f in (np.sin, np.cos)]
    return np.column_stack([np.ones(len(x)), *waves])


second_harmonic = Practice(
    "second_harmonic",
    "c",
    options="abcd",
    reasons={
        "a": "That is true of the sine alone. With the cosine beside it, the wave can peak at "
        "any time.",
        "b": "Its columns do, but the weights multiply them, so the wave can have any height.",
        "c": "A sine plus a cosine is one shifted wave, with its trough half a period from its "
        "peak. A faster wave makes it lopsided.",
        "d": "Look again: there is one. A small faster wave reshapes the slow one, and need "
        "not add a peak.",
    },
)


def everyday_centres(rng):
    """Centres out of order and unevenly spaced, and a width that is well clear of 1 and 2."""
    for n, count, width in ((5, 3, 1.4), (11, 2, 0.6), (4, 6, 2.6)):
        yield jumbled(rng, n), jumbled(rng, count), width + rng.uniform(0, 0.2)


def unusual_centres(rng):
    """Integers, one sample, one centre, and as many samples as centres or as columns."""
    yield rng.permutation(np.arange(-2, 5)), np.array([2, -1, 3]), 3
    yield rng.permutation(6), jumbled(rng, 2), 1.5
    yield jumbled(rng, 5), np.array([1, 0]), 2
    for n, count in ((1, 3), (6, 1), (1, 1), (4, 4), (4, 3)):
        yield jumbled(rng, n), jumbled(rng, count), rng.uniform(1.3, 1.7)


gaussian_basis = Exercise(
    linlab.gaussian_basis,
    hints=[
        "Make a table of differences, with a row for each input and a column for each centre. "
        "Apply the formula to all of it.",
        "`x[:, None] - centers` is that table. `np.column_stack` can put one column in front "
        "of a table.",
        "Fill in the gaps:\n"
        "gaps = x[:, None] - centers\n"
        "bumps = np.exp(-(___) / (___))\n"
        "return np.column_stack([___, bumps])",
    ],
)
gaussian_basis.group("everyday data", 1)(everyday_centres)


@gaussian_basis.group("integers, other shapes and other scales", 1)
def _(rng):
    yield from unusual_centres(rng)
    yield 1e-3 * jumbled(rng, 5), 1e-3 * jumbled(rng, 2), 1.5e-3
    yield 80 + 10 * jumbled(rng, 5), np.array([60.0, 90, 400]), 12.5


@gaussian_basis.mistake("missing-ones", NO_ONES)
def _(x, centers, width):
    bumps = np.exp(-((x[:, None] - centers) ** 2) / (2 * width**2))
    return bumps


@gaussian_basis.mistake("ones-last", ONES_LAST)
def _(x, centers, width):
    bumps = np.exp(-((x[:, None] - centers) ** 2) / (2 * width**2))
    return np.column_stack([bumps, np.ones(len(x))])


@gaussian_basis.mistake(
    "missing-two",
    "Your bumps are too narrow: one width out they are at 0.368, not 0.607. Look for the 2.",
)
def _(x, centers, width):
    bumps = np.exp(-((x[:, None] - centers) ** 2) / width**2)
    return np.column_stack([np.ones(len(x)), bumps])


@gaussian_basis.mistake("width-not-squared", "The distance is squared, but the width is not.")
def _(x, centers, width):
    bumps = np.exp(-((x[:, None] - centers) ** 2) / (2 * width))
    return np.column_stack([np.ones(len(x)), bumps])


@gaussian_basis.mistake(
    "two-squared", "Your bumps are too wide, because the 2 is squared along with the width."
)
def _(x, centers, width):
    bumps = np.exp(-((x[:, None] - centers) ** 2) / (2 * width) ** 2)
    return np.column_stack([np.ones(len(x)), bumps])


@gaussian_basis.mistake(
    "times-width", "`/ 2 * width**2` halves and then multiplies. To divide by both, use brackets."
)
def _(x, centers, width):
    bumps = np.exp(-((x[:, None] - centers) ** 2) / 2 * width**2)
    return np.column_stack([np.ones(len(x)), bumps])


@gaussian_basis.mistake(
    "missing-minus",
    "Your values grow away from the centre. Is the minus missing, or inside the square?",
)
def _(x, centers, width):
    bumps = np.exp((x[:, None] - centers) ** 2 / (2 * width**2))
    return np.column_stack([np.ones(len(x)), bumps])


@gaussian_basis.mistake(
    "distance-not-squared", "You use the distance from the centre. The formula has its square."
)
def _(x, centers, width):
    bumps = np.exp(-np.abs(x[:, None] - centers) / (2 * width**2))
    return np.column_stack([np.ones(len(x)), bumps])


@gaussian_basis.mistake(
    "density", "That is the normal density, whose area is 1. These bumps have height 1."
)
def _(x, centers, width):
    bumps = np.exp(-((x[:, None] - centers) ** 2) / (2 * width**2)) / (width * np.sqrt(2 * np.pi))
    return np.column_stack([np.ones(len(x)), bumps])


@gaussian_basis.mistake(
    "divided-outside", "You divide after the exponential. The width belongs inside it."
)
def _(x, centers, width):
    bumps = np.exp(-((x[:, None] - centers) ** 2)) / (2 * width**2)
    return np.column_stack([np.ones(len(x)), bumps])


@gaussian_basis.mistake(
    "centre-added", "Your bumps peak at minus each centre. Check the sign in front of it."
)
def _(x, centers, width):
    bumps = np.exp(-((x[:, None] + centers) ** 2) / (2 * width**2))
    return np.column_stack([np.ones(len(x)), bumps])


@gaussian_basis.mistake(
    "difference-not-squared",
    "Your values fall on one side of a centre and grow on the other. Is the gap squared?",
)
def _(x, centers, width):
    bumps = np.exp(-(x[:, None] - centers) / (2 * width**2))
    return np.column_stack([np.ones(len(x)), bumps])


narrow_bumps = Practice(
    "narrow_bumps",
    "b",
    options="abcd",
    reasons={
        "a": "Nothing joins the bumps up. The curve is only their weighted sum, plus the bias. "
        "How high is a bump 3 widths out?",
        "b": "Midway is 3 widths from each centre, where a bump has fallen to 0.01. Only the "
        "column of ones is left. A width near the spacing avoids this.",
        "c": "The bumps do, but one column does not fade: the ones.",
        "d": "Narrow bumps can follow detail only where there are bumps. Between them the "
        "model has nothing to adjust.",
    },
)

plot_bump_fit = Figure(
    "plot_bump_fit",
    hints=[
        "The weights come from the samples. To predict anywhere else, send the new inputs "
        "through the same feature map, and use the same weights.",
        "Call `gaussian_basis` twice, with the same centres and width: once for "
        "`least_squares`, and once for the curve.",
        "Fill in the gaps, and then label the axes:\n"
        "w = least_squares(___, t)\n"
        "plt.scatter(___, ___)\n"
        "plt.plot(grid, ___ @ w)",
    ],
)


@plot_bump_fit.group("a few samples, and a grid that reaches beyond them", 2)
def _(rng):
    x = np.roll(np.linspace(0, 10, 9) + rng.uniform(-0.3, 0.3, 9), 4)
    t = 5 + 2 * np.sin(0.8 * x) + rng.normal(0, 0.3, 9)
    centres = np.linspace(1, 9, 4) + rng.uniform(-0.2, 0.2, 4)
    yield x, t, centres, rng.uniform(1.3, 1.7), np.linspace(-5, 15, 161)


def draw_fit(x, t, across, up):
    plt.scatter(x, t)
    plt.plot(across, up)
    plt.gca().set(xlabel="x", ylabel="t")


def bump_weights(x, t, centers, width):
    return linlab.least_squares(gaussian_basis(x, centers, width), t)


@plot_bump_fit.mistake(
    "only-at-the-samples",
    "Your curve joins the predictions at the samples. Give `grid` a design matrix of its own.",
)
def _(x, t, centers, width, grid):
    y = gaussian_basis(x, centers, width) @ bump_weights(x, t, centers, width)
    draw_fit(x, t, x, y)


@plot_bump_fit.mistake(
    "bias-left-out", "Your curve leaves out the first weight, which is the bias."
)
def _(x, t, centers, width, grid):
    w = bump_weights(x, t, centers, width)
    draw_fit(x, t, grid, gaussian_basis(grid, centers, width)[:, 1:] @ w[1:])


@plot_bump_fit.mistake(
    "not-added-up",
    "You draw each weighted basis function by itself. The model is their sum: use `@`, not `*`.",
)
def _(x, t, centers, width, grid):
    w = bump_weights(x, t, centers, width)
    draw_fit(x, t, grid, gaussian_basis(grid, centers, width) * w)


# A value this near to 0 or 1 may be rounded to it, as by an answer that clips its exponent.
SATURATED = 1e-8

sigmoid_basis = Exercise(
    linlab.sigmoid_basis,
    hints=[
        "This is `gaussian_basis` with another formula. Nothing is squared.",
        "Use `np.exp`, and keep it below the line only, as the lesson's formula does. Then an "
        "overflow gives 1 / inf, which is 0.",
        "Fill in the gaps:\n"
        "widths_away = (___) / width\n"
        "steps = 1 / (___)\n"
        "return np.column_stack([___, steps])",
    ],
)
sigmoid_basis.group("everyday data", 1, atol=SATURATED)(everyday_centres)
sigmoid_basis.group("integers and other shapes", 0.5, atol=SATURATED)(unusual_centres)


@sigmoid_basis.group("up to 1,000 widths from a centre", 0.5, atol=SATURATED)
def _(rng):
    widths_away = np.array([-999, 999, -750, 750, 0, -12, 12, -3]) + rng.uniform(-0.5, 0.5, 8)
    for centre, width in ((draws.nonzero(rng), 0.01), (1980.0, 1.5)):
        yield centre + width * widths_away, np.array([centre, centre + width / 4]), width


@sigmoid_basis.mistake("missing-ones", NO_ONES)
def _(x, centers, width):
    steps = 1 / (1 + np.exp(-(x[:, None] - centers) / width))
    return steps


@sigmoid_basis.mistake("ones-last", ONES_LAST)
def _(x, centers, width):
    steps = 1 / (1 + np.exp(-(x[:, None] - centers) / width))
    return np.column_stack([steps, np.ones(len(x))])


@sigmoid_basis.mistake(
    "steps-down", "Your steps fall from 1 to 0. They should rise: check the sign in the exponent."
)
def _(x, centers, width):
    steps = 1 / (1 + np.exp((x[:, None] - centers) / width))
    return np.column_stack([np.ones(len(x)), steps])


@sigmoid_basis.mistake(
    "times-width", "A larger width makes your steps sharper. It should make them gentler."
)
def _(x, centers, width):
    steps = 1 / (1 + np.exp(-(x[:, None] - centers) * width))
    return np.column_stack([np.ones(len(x)), steps])


@sigmoid_basis.mistake(
    "width-ignored", "Your steps have width 1, whatever is asked for. Where does the width go?"
)
def _(x, centers, width):
    steps = 1 / (1 + np.exp(-(x[:, None] - centers)))
    return np.column_stack([np.ones(len(x)), steps])


@sigmoid_basis.mistake(
    "width-squared", "You divide by the width squared. A sigmoid has no squares."
)
def _(x, centers, width):
    steps = 1 / (1 + np.exp(-(x[:, None] - centers) / width**2))
    return np.column_stack([np.ones(len(x)), steps])


@sigmoid_basis.mistake(
    "only-centre-divided", "Only the centre is divided by the width. Subtract first, then divide."
)
def _(x, centers, width):
    steps = 1 / (1 + np.exp(-(x[:, None] - centers / width)))
    return np.column_stack([np.ones(len(x)), steps])


@sigmoid_basis.mistake(
    "centre-added",
    "Your steps sit at minus each centre. The minus in front applies to all of x − centre.",
)
def _(x, centers, width):
    steps = 1 / (1 + np.exp((-x[:, None] - centers) / width))
    return np.column_stack([np.ones(len(x)), steps])


@sigmoid_basis.mistake(
    "missing-brackets", "`1 / 1 + a` is 1 + a. The whole sum belongs under the line."
)
def _(x, centers, width):
    steps = 1 / 1 + np.exp(-(x[:, None] - centers) / width)
    return np.column_stack([np.ones(len(x)), steps])


@sigmoid_basis.mistake(
    "divided-outside", "You divide after the exponential. The width belongs inside it."
)
def _(x, centers, width):
    steps = 1 / (1 + np.exp(-(x[:, None] - centers)) / width)
    return np.column_stack([np.ones(len(x)), steps])


@sigmoid_basis.mistake(
    "inf-over-inf",
    "Far to the right of a centre you divide inf by inf. Which form of the sigmoid avoids that?",
)
def _(x, centers, width):
    grown = np.exp((x[:, None] - centers) / width)
    steps = grown / (1 + grown)
    return np.column_stack([np.ones(len(x)), steps])


@sigmoid_basis.mistake(
    "exponential-subtracted",
    "Your values are not between 0 and 1. Check the sign in front of the exponential.",
)
def _(x, centers, width):
    steps = 1 / (1 - np.exp(-(x[:, None] - centers) / width))
    return np.column_stack([np.ones(len(x)), steps])


step_reach = Practice(
    "step_reach",
    "d",
    options="abcd",
    reasons={
        "a": "A bump returns to 0 on both sides. What does a step do to the right of its centre?",
        "b": "That is what the bias does. Far to the left of its centre, a step is 0.",
        "c": "The step at 9 adds its own column. It does not switch this one off.",
        "d": "A step stays at 1 once it has climbed, so its weight is added to everything on "
        "its right.",
    },
)


@OwnSample
def sample(rng):
    hours = np.sort(rng.uniform(0, 72, 40)).round(1)
    line = rng.uniform(280, 480) + rng.choice([-1, 1]) * rng.uniform(0.6, 1.4) * hours
    wave = rng.uniform(50, 110) * np.cos(2 * np.pi * (hours - rng.uniform(3, 21)) / 24)
    return hours, (line + wave + rng.normal(0, 15, 40)).round(1)


def line_and_wave(hours, degree=1):
    waves = linlab.fourier_basis(hours, 1, 24)[:, 1:]
    return np.column_stack([linlab.polynomial_basis(hours, degree), waves])


def level_at(hour, hours, levels, degree=1):
    w = linlab.least_squares(line_and_wave(hours, degree), levels)
    return line_and_wave(np.array([hour]), degree)[0] @ w


my_forecast = Question(
    "my_forecast",
    2,
    lambda mine: level_at(3 * 24 + 9, *mine),
    rtol=0,
    atol=0.15,
    hints=[
        "Build one design matrix with four columns. Then build the same columns for the one "
        "new time. How many hours after the first midnight is it?",
        "`fourier_basis` gives three of the columns, if you tell it the period. "
        "`np.column_stack` adds the fourth.",
        "Fill in the gaps:\n"
        "def features(hours):\n"
        "    return np.column_stack([fourier_basis(hours, ___, ___), ___])\n"
        "w = least_squares(features(my_hours), my_levels)\n"
        "print(features(np.array([___])) @ w)",
    ],
)


@my_forecast.mistake("first-day", "That is hour 9, on the first day. The line has moved on since.")
def _(mine):
    return level_at(9, *mine)


@my_forecast.mistake("fifth-day", "That is the fifth day. The fourth begins at hour 72.")
def _(mine):
    return level_at(4 * 24 + 9, *mine)


@my_forecast.mistake("no-line", "Your model has the wave, but no column for the time itself.")
def _(mine):
    return level_at(3 * 24 + 9, *mine, degree=0)


def peak_hour(sine_weight, cosine_weight):
    return np.arctan2(sine_weight, cosine_weight) * 24 / (2 * np.pi) % 24


def wave_weights(hours, levels):
    return linlab.least_squares(line_and_wave(hours), levels)[-2:]


my_peak_hour = Question(
    "my_peak_hour",
    2,
    lambda mine: peak_hour(*wave_weights(*mine)),
    rtol=0,
    atol=0.11,
    hints=[
        "The wave is the sine column times its weight, plus the cosine column times its "
        "weight. Compute it through one day, and look for the top.",
        "`np.arange(0, 24, 0.01)` is a fine grid. `np.argmax` gives the place of the highest "
        "value, and the grid says what time that is.",
        "Fill in the gaps, with the weights from the last question:\n"
        "day = np.arange(0, 24, 0.01)\n"
        "wave = fourier_basis(day, 1, 24)[:, 1:] @ w[___]\n"
        "print(day[___])",
    ],
)


@my_peak_hour.mistake("trough", "That is when the wave is lowest, half a day from its peak.")
def _(mine):
    return peak_hour(*-wave_weights(*mine))


@my_peak_hour.mistake("weights-swapped", "The sine and the cosine have each other's weights.")
def _(mine):
    return peak_hour(*wave_weights(*mine)[::-1])
