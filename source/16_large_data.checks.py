"""How 16_large_data is marked."""

import matplotlib.pyplot as plt
import numpy as np

import linlab
from linlab_grader import draws
from linlab_grader.checks import (
    Class,
    Exercise,
    Figure,
    Formula,
    Inputs,
    OnePass,
    OwnSample,
    Practice,
    Question,
)


def simulated_clinic(rng, rows, slope, usual_dose, level, scale):
    """Whole numbers, so that their sums are the same on every machine."""
    dose = np.rint(abs(rng.normal(usual_dose, 4, rows)))
    age, steps = rng.randint(20, 80, rows), np.rint(rng.uniform(0, scale, rows))
    t = np.rint(rng.normal(level + slope * dose + 0.3 * age - 10 * steps / scale, 6))
    return np.column_stack([np.ones(rows), dose, age, steps]), t


def simulated_triangle(rng, noise):
    """The R of [1 X t] for some rows with two features, drawn without the rows."""
    first = [1, rng.uniform(40, 60), rng.uniform(4, 9), rng.uniform(65, 85)]
    spreads = np.diag([0, rng.uniform(9, 15), rng.uniform(1, 3), noise])
    R = np.vstack([first, (spreads + np.triu(rng.normal(0, 2, (4, 4)), 1))[1:]])
    return (R * np.sqrt(rng.randint(20_000, 900_000))).round(4)


@OwnSample
def sample(rng):
    slope, scale = rng.choice([-1, 1]) * rng.uniform(0.3, 1.6), 10 ** rng.uniform(2, 4)
    X, t = simulated_clinic(rng, rng.randint(1500, 3000), slope, 10, 85, scale)
    X_gone, t_gone = simulated_clinic(rng, 400, 1.8 * slope, 18, 85, scale)
    X, t = np.vstack([X, X_gone]), np.append(t, t_gone)
    noise, bandwidth = rng.uniform(2, 12), rng.randint(12, 90)
    corner = rng.randint(10, 40)
    width = 2 * corner * rng.uniform(2, 3) ** rng.choice([-1, 1])
    return {
        "XtX": X.T @ X,
        "Xtt": X.T @ t,
        "X_gone": X_gone,
        "t_gone": t_gone,
        "R_north": simulated_triangle(rng, noise),
        "R_south": simulated_triangle(rng, 1.3 * noise),
        "machine": {"peak": corner * bandwidth, "bandwidth": bandwidth},
        "job": {"N": rng.randint(2, 10) * 10**6, "D": rng.randint(5, 20) * 100, "L": int(width)},
    }


# Sums that merge.

size_of_sums = Practice(
    "size_of_sums",
    "b",
    options="abc",
    reasons={
        "a": "That is the size of X itself. What is the shape of a (D, N) matrix times an (N, D)?",
        "b": "XᵀX is 100 by 100, which is 10,000 numbers of 8 bytes. N is summed away.",
        "c": "That is one number for each row. The product sums over the rows, so none is left.",
    },
)

chunked_normal_equations = Exercise(
    linlab.chunked_normal_equations,
    hints=[
        "Keep two running totals, and add each chunk's share to them as it goes by.",
        "Use one `for X, t in chunks` loop. You do not know D before the first chunk, but a total "
        "may start as the plain number 0. `a = a + b` can change the type of `a`, and `+=` cannot.",
        "Fill in the gaps:\nXtX, Xtt = 0, 0\nfor X, t in chunks:\n    XtX = ___\n    Xtt = ___\n"
        "return XtX, Xtt",
    ],
)


def some_chunks(rng, sizes, d, draw=draws.floats):
    return [(draw(rng, n, d), draw(rng, n)) for n in sizes]


@chunked_normal_equations.group("a list of chunks, with integers and single rows", 1)
def _(rng):
    yield some_chunks(rng, (5, 3, 6), 2)
    yield some_chunks(rng, (1, 1, 4, 3), 3)
    yield some_chunks(rng, (5,), 1)
    yield some_chunks(rng, (4, 3), 2, draws.integers) + some_chunks(rng, (5,), 2)


@chunked_normal_equations.group("a reader that goes through the chunks once", 1)
def _(rng):
    yield OnePass(some_chunks(rng, (4, 4, 3), 2))
    yield OnePass(some_chunks(rng, (2, 7, 1, 5, 3), 4))


def shares(chunks):
    return [(X.T @ X, X.T @ t) for X, t in chunks]


@chunked_normal_equations.mistake(
    "last-chunk-only", "These are the last chunk's sums. Add to the totals, do not replace them."
)
def _(chunks):
    return shares(chunks)[-1]


@chunked_normal_equations.mistake(
    "first-chunk-only", "These are the first chunk's sums. Is the `return` inside the loop?"
)
def _(chunks):
    return shares(chunks)[0]


@chunked_normal_equations.mistake(
    "averaged", "You divide by the number of chunks. XᵀX and Xᵀt are plain sums."
)
def _(chunks):
    return tuple(np.mean(parts, axis=0) for parts in zip(*shares(chunks), strict=True))


@chunked_normal_equations.mistake(
    "read-twice", "Your Xᵀt is zero, since a second loop finds the reader used up. Use one loop."
)
def _(chunks):
    XtX = sum(X.T @ X for X, _ in chunks)
    return XtX, sum((X.T @ t for X, t in chunks), np.zeros(len(XtX)))


@chunked_normal_equations.mistake(
    "read-twice-from-zero",
    "Your Xᵀt is still the 0 that it began as, since a second loop finds the reader used up. "
    "Use one loop.",
)
def _(chunks):
    return sum(X.T @ X for X, _ in chunks), sum(X.T @ t for X, t in chunks)


@chunked_normal_equations.mistake(
    "chunks-gathered",
    "Your totals are zero. You gather the chunks first, but the reader wipes each one when the "
    "next is asked for. Take a chunk's share while you have it.",
)
def _(chunks):
    return linlab.chunked_normal_equations(list(chunks))


@chunked_normal_equations.mistake(
    "first-chunk-lost",
    "The first chunk is missing. If you take it from the reader to find D, the loop does not see "
    "it again.",
)
def _(chunks):
    next(iter(chunks))
    return linlab.chunked_normal_equations(chunks)


average_of_fits = Practice(
    "average_of_fits",
    "c",
    options="abc",
    reasons={
        "a": "The sums add up, but the weights come from solving with them, and that step does "
        "not pass through an average.",
        "b": "Equal sizes are not enough. How well can one clinic, with its narrow band of ages, "
        "measure a slope?",
        "c": "Each slope rests on a few years of age, and is mostly noise. What fixes the slope is "
        "the contrast between the clinics, and only the sums keep that.",
    },
)


def weight_of_dose(XtX, Xtt):
    return np.linalg.solve(XtX, Xtt)[1]


def without_the_clinic(mine, sign=-1):
    X, t = mine["X_gone"], mine["t_gone"]
    return mine["XtX"] + sign * X.T @ X, mine["Xtt"] + sign * X.T @ t


dose_weight = Question(
    "dose_weight",
    1.5,
    lambda mine: weight_of_dose(*without_the_clinic(mine)),
    hints=[
        "The totals are sums over the rows. What did the rows that must go add to them?",
        "Correct both totals, solve the normal equations with `np.linalg.solve`, and pick the "
        "entry for the dose.",
        'Fill in the gaps:\nX, t = mine["X_gone"], mine["t_gone"]\n'
        'print(np.linalg.solve(mine["XtX"] ___, mine["Xtt"] ___))',
    ],
)


@dose_weight.mistake("clinic-still-in", "That is the weight with the clinic's rows still in.")
def _(mine):
    return weight_of_dose(mine["XtX"], mine["Xtt"])


@dose_weight.mistake("clinic-counted-twice", "The totals hold those rows already. Take them out.")
def _(mine):
    return weight_of_dose(*without_the_clinic(mine, +1))


@dose_weight.mistake("the-bias", "That is the bias. The first column is the ones.")
def _(mine):
    return np.linalg.solve(*without_the_clinic(mine))[0]


# Triangles that merge.

digits_left = Practice(
    "digits_left",
    "a",
    options="abc",
    reasons={
        "a": "The condition number of XᵀX is 10⁸, which uses up all 7 digits. QR loses about 4.",
        "b": "That is what a method that works on X itself keeps. Whose condition number counts "
        "when you solve with XᵀX?",
        "c": "The formula is exact, but the entries of XᵀX are rounded, and solving magnifies "
        "those errors.",
    },
)

condition_of_X = Question(
    "condition_of_X",
    1.5,
    lambda mine: np.sqrt(np.linalg.cond(mine["XtX"])),
    hints=[
        "You do not have X, but you have a matrix whose condition number is tied to that of X.",
        "`np.linalg.cond` gives a matrix's condition number.",
        "Fill in the gaps:\nprint(np.linalg.cond(___) ** ___)",
    ],
)


@condition_of_X.mistake("that-of-the-sums", "That is the condition number of XᵀX, and not of X.")
def _(mine):
    return np.linalg.cond(mine["XtX"])


@condition_of_X.mistake("squared-again", "It is XᵀX that has the square. Go the other way.")
def _(mine):
    return np.linalg.cond(mine["XtX"]) ** 2


merge_triangles = Exercise(
    linlab.merge_triangles,
    hints=[
        "Treat each triangle as a chunk of D rows. Which table has the sum as its XᵀX?",
        '`np.vstack` puts one matrix above another, and `np.linalg.qr(…, mode="r")` returns only '
        "the triangle.",
        'Fill in the gaps:\nboth = np.vstack(___)\nreturn np.linalg.qr(___, mode="r")',
    ],
)


def as_good_a_triangle(yours, right, R1, R2):
    R, wanted = np.asarray(yours, float), right.T @ right
    if R.shape != right.shape:
        return "The result should be one square matrix, of the same shape as R1."
    if not abs(np.tril(R, -1)).max() <= 1e-12 * abs(right).max():
        return "The result should have only zeros below its diagonal."
    if not abs(R.T @ R - wanted).max() <= 1e-8 * abs(wanted).max():
        return "Your RᵀR is not R1ᵀR1 + R2ᵀR2."
    turn = np.linalg.solve(right.T, R.T)  # a rotation, if every direction is stretched rightly
    if not abs(turn @ turn.T - np.eye(len(R))).max() <= 1e-6:
        return "The direction that is stretched least has lost its digits, as when RᵀR is formed."
    return True


def triangle(rng, d):
    return np.triu(draws.floats(rng, d, d), 1) + np.diag([draws.nonzero(rng) for _ in range(d)])


@merge_triangles.group("everyday triangles, and one of zeros", 1, rule=as_good_a_triangle)
def _(rng):
    for d in (3, 1, 5):
        yield triangle(rng, d), triangle(rng, d)
    yield np.zeros((3, 3)), triangle(rng, 3)


@merge_triangles.group("a condition number of ten million", 1, rule=as_good_a_triangle)
def _(rng):
    for d in (3, 4, 5, 6):
        left, _, right = np.linalg.svd(rng.normal(size=(30, d)), full_matrices=False)
        X = left * np.geomspace(10, 1e-6, d) @ right
        yield np.linalg.qr(X[:12], mode="r"), np.linalg.qr(X[12:], mode="r")


@merge_triangles.mistake("triangles-added", "R1 + R2 will not do: its square has cross terms.")
def _(R1, R2):
    return R1 + R2


@merge_triangles.mistake(
    "sum-formed",
    "Forming R1ᵀR1 + R2ᵀR2 squares the condition number, whatever you do next. Work on the "
    "triangles themselves.",
)
def _(R1, R2):
    return np.linalg.cholesky(R1.T @ R1 + R2.T @ R2).T


@merge_triangles.mistake(
    "triangle-of-the-sum", "You factor R1ᵀR1 + R2ᵀR2 itself, so your RᵀR is that sum squared."
)
def _(R1, R2):
    return np.linalg.qr(R1.T @ R1 + R2.T @ R2, mode="r")


@merge_triangles.mistake(
    "side-by-side", "The triangles stand for rows, so one goes above the other, and not beside it."
)
def _(R1, R2):
    return np.linalg.qr(np.hstack([R1, R2]), mode="r")


@merge_triangles.mistake("only-stacked", "That has the right RᵀR, but 2D rows. Now shrink it.")
def _(R1, R2):
    return np.vstack([R1, R2])


@merge_triangles.mistake("q-returned", 'That is Q. Ask for `mode="r"`, or take the second result.')
def _(R1, R2):
    return np.linalg.qr(np.vstack([R1, R2]))[0]


def both_regions(mine):
    return linlab.merge_triangles(mine["R_north"], mine["R_south"])


pooled_rmse = Question(
    "pooled_rmse",
    1.5,
    lambda mine: abs(both_regions(mine)[-1, -1] / both_regions(mine)[0, 0]),
    hints=[
        "The merged triangle tells you the sum of the squared residuals. It also tells you N: "
        "which entry of XᵀX is the column of ones times itself?",
        "The last entry of the diagonal, squared, is that sum. The first column of R has only one "
        "entry that is not zero. Signs on the diagonal mean nothing.",
        "Fill in the gaps:\nR = merge_triangles(___, ___)\nN = R[___] ** 2\n"
        "print(np.sqrt(R[___] ** 2 / N))",
    ],
)


@pooled_rmse.mistake("not-divided", "That is the root of the sum of squares. The RMSE has a mean.")
def _(mine):
    return abs(both_regions(mine)[-1, -1])


@pooled_rmse.mistake("no-root", "That is the mean squared residual. Take its root.")
def _(mine):
    return (both_regions(mine)[-1, -1] / both_regions(mine)[0, 0]) ** 2


@pooled_rmse.mistake("root-of-n-for-n", "The first entry of R is the root of N, and not N.")
def _(mine):
    return abs(both_regions(mine)[-1, -1]) / abs(both_regions(mine)[0, 0]) ** 0.5


RunningFit = Class(
    linlab.RunningFit,
    hints=[
        "Remember one small summary of all the rows so far: the triangle of [1 X t], or else the "
        "two sums. Update it in `partial_fit`, and solve for the weights in `predict`.",
        "`np.column_stack` builds [1 X t]. A chunk may have fewer rows than columns, so put its "
        "rows straight under the old triangle, and factor that. Start with `self.R = None`.",
        "Fill in the gaps:\n# in partial_fit\nrows = np.column_stack([___, X, t])\n"
        "if self.R is not None:\n    rows = ___\nself.R = ___\n"
        "# in predict\nsize = X.shape[1] + 1\n"
        "fit = np.linalg.solve(self.R[:size, :size], self.R[___])\nreturn ___",
    ],
)


def fed(chunks, script=None):
    script = script or RunningFit.new()
    for X, t in chunks:
        script = script.do("partial_fit", X, t)
    return script


def in_two_stages(rng, early, late, draw=draws.floats):
    d = early[0][0].shape[1]
    script = fed(early).call("predict", draw(rng, 5, d))
    return fed(late, script).call("predict", draw(rng, 2, d))


@RunningFit.group("several chunks, with a prediction in between", 1.5)
def _(rng):
    yield in_two_stages(rng, some_chunks(rng, (9, 6), 2), some_chunks(rng, (12,), 2))
    yield in_two_stages(rng, some_chunks(rng, (11,), 3), some_chunks(rng, (8, 7), 3))


@RunningFit.group("one row at a time, one column, and integers", 1)
def _(rng):
    yield in_two_stages(rng, some_chunks(rng, [1] * 7, 3), some_chunks(rng, (1, 1), 3))
    yield in_two_stages(rng, some_chunks(rng, (4,), 1), some_chunks(rng, (2,), 1))
    whole = some_chunks(rng, (7, 4), 2, draws.integers)
    yield in_two_stages(rng, whole, some_chunks(rng, (5,), 2), draws.integers)


def numbers_in(value):
    if isinstance(value, dict | list | tuple):
        return sum(map(numbers_in, value.values() if isinstance(value, dict) else value))
    return np.size(value)


def right_and_small(yours, right, script):
    predictions, attributes = yours
    if np.shape(predictions) != right.shape or not np.allclose(predictions, right, 1e-6, 1e-8):
        return "What `predict` returns is not right."
    if numbers_in(attributes) > 200:
        return "Its attributes hold over 200 numbers. Keep one summary, not each row or chunk."
    return True


@RunningFit.group("little memory after many rows", 1.5, rule=right_and_small)
def _(rng):
    chunks, X_new = some_chunks(rng, [8] * 25, 3), draws.floats(rng, 4, 3)
    script = fed(chunks).call("predict", X_new)
    yield Inputs(script.read("__dict__"), expected=script.run(linlab.RunningFit)[0])


class KeepsEverything:
    def __init__(self):
        self.chunks = []

    def partial_fit(self, X, t):
        self.chunks.append((X, t))

    def rows(self):
        return np.vstack([X for X, _ in self.chunks]), np.concatenate([t for _, t in self.chunks])

    def fit(self):
        return fit_with_ones(*self.rows())

    def predict(self, X):
        return linlab.add_bias_column(X) @ self.fit()


def fit_with_ones(X, t):
    return np.linalg.lstsq(linlab.add_bias_column(X), t)[0]


RunningFit.mistake(
    "rows-kept", "The predictions are right, but you keep every row. Keep their triangle instead."
)(KeepsEverything)


@RunningFit.mistake("last-chunk-only", "This is the fit to the last chunk. The others are lost.")
class _(KeepsEverything):
    def rows(self):
        return self.chunks[-1]


@RunningFit.mistake("no-bias", "This fit goes through the origin. Add the column of ones.")
class _(KeepsEverything):
    def fit(self):
        return np.append(0, np.linalg.lstsq(*self.rows())[0])


@RunningFit.mistake(
    "fits-averaged", "You average the chunks' own fits. Merge their summaries, and solve once."
)
class _(KeepsEverything):
    def fit(self):
        return np.mean([fit_with_ones(X, t) for X, t in self.chunks], axis=0)


@RunningFit.mistake("bias-left-out", "The weights are right, but `predict` does not add the bias.")
class _(KeepsEverything):
    def predict(self, X):
        return X @ self.fit()[1:]


@RunningFit.mistake(
    "stale-weights", "After the first `predict`, further rows change nothing. Solve again."
)
class _(KeepsEverything):
    def fit(self):
        return vars(self).setdefault("first", super().fit())


# Conjugate gradients.

conjugate_gradient = Exercise(
    linlab.conjugate_gradient,
    hints=[
        "Carry three vectors from step to step: w, r and p. The last line of a step needs r·r "
        "from both before and after r moves, so keep the old value in a variable.",
        "Call `times(p)` once a step, and use the result twice. Write `r = r - …`, since `r -= …` "
        "would change `c`, and `p` too if they are the same array.",
        "Fill in the gaps:\nw, r, p = np.zeros(len(c)), c, c\nfor _ in range(steps):\n"
        "    before = r @ r\n    if ___:\n        break\n    Ap = times(p)\n    alpha = ___\n"
        "    w, r = ___, ___\n    p = ___\nreturn w",
    ],
)


def bowl(rng, d):
    turn = np.linalg.qr(rng.normal(size=(d, d)))[0]
    A = turn * np.geomspace(0.3, rng.uniform(4, 7), d) @ turn.T
    return Formula("A @ w", {"A": A})


@conjugate_gradient.group("fewer steps than weights", 2)
def _(rng):
    for d, steps in ((4, 2), (3, 1), (7, 4)):
        yield bowl(rng, d), draws.floats(rng, d), steps


@conjugate_gradient.group("no steps, D steps, and integers", 1)
def _(rng):
    yield bowl(rng, 3), draws.floats(rng, 3), 0
    yield bowl(rng, 4), draws.floats(rng, 4), 4
    yield bowl(rng, 5), rng.integers(1, 9, 5), 3
    yield bowl(rng, 4), draws.floats(rng, 4) / 20, 3


@conjugate_gradient.group("solved before the steps run out", 1)
def _(rng):
    yield Formula("4 * w"), rng.integers(1, 9, 3).astype(float), 3
    yield bowl(rng, 3), np.zeros(3), 2


def stepped(times, c, steps, share=lambda after, before: after / before, stops=True):
    w, r, p = np.zeros(len(c)), c, c
    for _ in range(steps):
        before = r @ r
        if stops and before == 0:
            break
        alpha = before / (p @ times(p))
        w, r = w + alpha * p, r - alpha * times(p)
        p = r + share(r @ r, before) * p
    return w


@conjugate_gradient.mistake(
    "steepest-descent", "Each of your steps goes straight downhill. Add the share β of the old p."
)
def _(times, c, steps):
    return stepped(times, c, steps, lambda after, before: 0)


@conjugate_gradient.mistake(
    "beta-is-one", "Your β is always 1. Keep the old r·r before you move r, and divide by that."
)
def _(times, c, steps):
    return stepped(times, c, steps, lambda after, before: 1)


@conjugate_gradient.mistake("beta-upside-down", "In β the new r·r goes on top.")
def _(times, c, steps):
    return stepped(times, c, steps, lambda after, before: before / after)


@conjugate_gradient.mistake("beta-subtracted", "The share of the old p is added to r.")
def _(times, c, steps):
    return stepped(times, c, steps, lambda after, before: -after / before)


@conjugate_gradient.mistake("one-step-short", "You take one step too few.")
def _(times, c, steps):
    return stepped(times, c, steps - 1)


@conjugate_gradient.mistake("one-step-over", "You take one step too many.")
def _(times, c, steps):
    return stepped(times, c, steps + 1)


@conjugate_gradient.mistake(
    "zero-over-zero", "Once r is zero, α is 0/0. Test for that at the start of each step, and stop."
)
def _(times, c, steps):
    return stepped(times, c, steps, stops=False)


@conjugate_gradient.mistake(
    "p-is-r",
    "Your p and r are one array, so `r -= …` changes both. Give each its own copy, or write "
    "`r = r - …`.",
)
def _(times, c, steps):
    w, r = np.zeros(len(c)), c.astype(float)
    p = r
    for _ in range(steps):
        before, Ap = r @ r, times(p)
        if before == 0:
            break
        alpha = before / (p @ Ap)
        w += alpha * p
        r -= alpha * Ap
        p = r + (r @ r) / before * p
    return w


harder_bowl = Practice(
    "harder_bowl",
    "b",
    options="abc",
    reasons={
        "a": "Descent must keep its rate below the limit set by the steepest direction of XᵀX. "
        "How does the condition number of XᵀX change?",
        "b": "Descent's steps grow with the condition number of XᵀX, and those of conjugate "
        "gradients with its root, which is that of X.",
        "c": "D steps is only a ceiling. With many weights it gets close far sooner, and how much "
        "sooner depends on the bowl.",
    },
)

# The roofline.

roofline_point = Exercise(
    "roofline_point",
    hints=[
        "Count the operations, and count the bytes of three arrays: X, W and their product.",
        "The product has N·L entries, and each takes 2D operations. `X.size` is the number of "
        "entries of X, and `X.itemsize` the bytes in each.",
        "Fill in the gaps:\n(N, D), L = X.shape, W.shape[1]\noperations = ___\n"
        "moved = X.itemsize * (___ + ___ + ___)\nreturn ___, ___ / 1e9",
    ],
)


@roofline_point.group("float64 and float32", 1, atol=0)
def _(rng):
    for (n, d, width), dtype in (((7, 3, 5), float), ((11, 4, 1), float), ((5, 6, 3), np.float32)):
        X, W = draws.floats(rng, n, d).astype(dtype), draws.floats(rng, d, width).astype(dtype)
        yield X, W, rng.uniform(1e-7, 9e-7)


def point(X, W, seconds, per_entry=2, moved=None, unit=1e9):
    operations = per_entry * X.size * W.shape[1]
    return operations / (moved or X.nbytes + W.nbytes + (X @ W).nbytes), operations / seconds / unit


@roofline_point.mistake("additions-left-out", "Count the additions as well as the multiplications.")
def _(X, W, seconds):
    return point(X, W, seconds, per_entry=1)


@roofline_point.mistake("result-left-out", "The product must be written, so its bytes count too.")
def _(X, W, seconds):
    return point(X, W, seconds, moved=X.nbytes + W.nbytes)


@roofline_point.mistake("entries-not-bytes", "You count entries. Each takes `X.itemsize` bytes.")
def _(X, W, seconds):
    return point(X, W, seconds, moved=X.size + W.size + (X @ W).size)


@roofline_point.mistake("always-eight-bytes", "An entry of float32 takes 4 bytes: see `itemsize`.")
def _(X, W, seconds):
    return point(X, W, seconds, moved=8 * (X.size + W.size + (X @ W).size))


@roofline_point.mistake("not-in-billions", "The speed is in GFLOP/s: billions of operations.")
def _(X, W, seconds):
    return point(X, W, seconds, unit=1)


plot_roofline = Figure(
    "plot_roofline",
    hints=[
        "At each intensity, the roof is the lower of two limits: the peak, and what the memory "
        "can feed.",
        "`np.geomspace` spaces points evenly on a log axis, and `np.minimum` takes the lower of "
        "two at each. `plt.loglog` draws on log axes.",
        "Fill in the gaps:\nx = np.geomspace(0.1, 1000, 200)\nplt.loglog(x, np.minimum(___, ___))\n"
        "plt.scatter(___, ___)\nplt.xlabel(___)\nplt.ylabel(___)",
    ],
)


@plot_roofline.group("other machines", 2)
def _(rng):
    for corner in (rng.uniform(1.6, 1.9), rng.uniform(15, 40)):
        bandwidth, intensities = rng.uniform(10, 90), np.array([0.25, 2, 60]) * rng.uniform(1, 2)
        speeds = bandwidth * np.minimum(corner, intensities) * rng.uniform(0.3, 0.7, 3)
        yield corner * bandwidth, bandwidth, intensities, speeds


def drawn(roof, *points, scale="log"):
    x = np.geomspace(0.1, 1000, 200)
    plt.plot(x, roof(x))
    if points:
        plt.scatter(*points)
    plt.gca().set(xscale=scale, yscale=scale, xlabel="intensity", ylabel="speed")


@plot_roofline.mistake("higher-limit", "Both limits hold at once, so the roof is the lower one.")
def _(peak, bandwidth, intensities, speeds):
    drawn(lambda x: np.maximum(peak, bandwidth * x), intensities, speeds)


@plot_roofline.mistake("no-peak", "Your roof rises for ever. It must level off at the peak.")
def _(peak, bandwidth, intensities, speeds):
    drawn(lambda x: bandwidth * x, intensities, speeds)


@plot_roofline.mistake("no-points", "The roof is right. Now add the measured points.")
def _(peak, bandwidth, intensities, speeds):
    drawn(lambda x: np.minimum(peak, bandwidth * x))


many_at_once = Practice(
    "many_at_once",
    "c",
    options="abc",
    reasons={
        "a": "The arithmetic grows 16 times, but was the processor busy with arithmetic before? "
        "Work out the intensity for L = 1.",
        "b": "The bytes grow only a little, since X is by far the largest array and is read once.",
        "c": "With one vector the processor mostly waits for X. Sixteen share that wait.",
    },
)


def two_limits(mine, size=4):
    """The seconds that the arithmetic needs, and those that the memory does."""
    (N, D, L), machine = (mine["job"][name] for name in "NDL"), mine["machine"]
    moved = size * (N * D + D * L + N * L)
    return 2 * N * D * L / machine["peak"] / 1e9, moved / machine["bandwidth"] / 1e9


least_seconds = Question(
    "least_seconds",
    1.5,
    lambda mine: max(two_limits(mine)),
    hints=[
        "Find the time that the arithmetic alone would take, and the time that the memory alone "
        "would. The two go on at once.",
        "Count operations and bytes as in `roofline_point`, but from the sizes: the arrays "
        "would be too large to make. A float32 has 4 bytes, and G means 10⁹.",
        'Fill in the gaps:\nN, D, L = (mine["job"][name] for name in "NDL")\n'
        'arithmetic = ___ / (mine["machine"]["peak"] * 1e9)\n'
        'memory = ___ / (mine["machine"]["bandwidth"] * 1e9)\nprint(___(arithmetic, memory))',
    ],
)


@least_seconds.mistake(
    "the-looser-limit", "That is one of the two limits, but the other needs longer, so it decides."
)
def _(mine):
    return min(two_limits(mine))


@least_seconds.mistake(
    "limits-added", "Numbers move while arithmetic goes on, so the two times overlap."
)
def _(mine):
    return sum(two_limits(mine))
