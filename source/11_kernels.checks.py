"""How 11_kernels is marked."""

import matplotlib.pyplot as plt
import numpy as np

import linlab
from linlab_grader import draws
from linlab_grader.checks import Exercise, Figure, OwnSample, Practice, Question
from linlab_kit import data

# Rows of A, rows of B, and features.
EVERYDAY = ((5, 7, 3), (11, 4, 2), (3, 8, 5))
EDGES = ((4, 4, 4), (5, 5, 2), (1, 5, 3), (6, 1, 2), (5, 3, 1), (1, 1, 3), (2, 3, 7))


def pairs(rng, sizes):
    for n, m, d in sizes:
        yield draws.floats(rng, n, d), draws.floats(rng, m, d)


def integer_pairs(rng):
    """Integers in both matrices, and then in each alone."""
    yield rng.integers(-2, 5, (7, 3)), rng.integers(-2, 5, (5, 3))
    yield rng.integers(-2, 5, (4, 2)), draws.floats(rng, 5, 2)
    yield draws.floats(rng, 5, 2), rng.integers(-2, 5, (3, 2))


def a_width(rng):
    """Near the distance between rows, and clear of 1 and 2, where its powers and multiples meet."""
    return rng.uniform(2.3, 3.7)


def a_lam(rng):
    return rng.uniform(0.12, 0.4)


def squared_gaps(A, B):
    return np.sum((A[:, None] - B) ** 2, axis=2)


def bumps(A, B, width):
    return np.exp(-squared_gaps(A, B) / (2 * width**2))


def dual_weights(K, t, shift):
    return np.linalg.solve(K + shift * np.eye(len(K)), t)


polynomial_kernel = Exercise(
    linlab.polynomial_kernel,
    hints=[
        "First make the table of dot products, of each row of A with each row of B. The rest "
        "acts on each entry alone.",
        "`@` pairs the rows of its left side with the columns of its right side, and `.T` "
        "turns rows into columns. `**` is a power.",
        "Fill in the gaps:\nproducts = ___  # (N_A, N_B)\nreturn (___) ** ___",
    ],
)


@polynomial_kernel.group("everyday data", 1)
def _(rng):
    for (A, B), degree in zip(pairs(rng, EVERYDAY), (3, 2, 4), strict=True):
        yield A, B, degree


@polynomial_kernel.group("other shapes and degrees, and negative products", 0.5)
def _(rng):
    for (A, B), degree in zip(pairs(rng, EDGES), (3, 1, 2, 5, 7, 2, 3), strict=True):
        yield A, B, degree
    A = rng.uniform(1, 2, (4, 2))
    yield A, -A[:3], 3
    yield A, A, 2
    yield A, A[:2], 0


@polynomial_kernel.group("integers", 0.5)
def _(rng):
    for (A, B), degree in zip(integer_pairs(rng), (3, 2, 3), strict=True):
        yield A, B, degree


@polynomial_kernel.mistake(
    "missing-one", "Without the 1, only products of exactly `degree` inputs are left."
)
def _(A, B, degree):
    return (A @ B.T) ** degree


@polynomial_kernel.mistake(
    "one-outside-power", "The 1 is added after the power. Check what the brackets hold."
)
def _(A, B, degree):
    return 1 + (A @ B.T) ** degree


@polynomial_kernel.mistake("times-degree", "You multiply by the degree. It should be a power.")
def _(A, B, degree):
    return (1 + A @ B.T) * degree


@polynomial_kernel.mistake(
    "always-squared", "This is the kernel of degree 2, whatever `degree` is."
)
def _(A, B, degree):
    return (1 + A @ B.T) ** 2


@polynomial_kernel.mistake("missing-power", "This is the kernel of degree 1, whatever `degree` is.")
def _(A, B, degree):
    return 1 + A @ B.T


@polynomial_kernel.mistake(
    "one-for-each-feature", "The 1 is added once for each feature. It belongs outside the sum."
)
def _(A, B, degree):
    return np.sum(1 + A[:, None] * B, axis=2) ** degree


@polynomial_kernel.mistake(
    "power-before-sum", "You raise each feature's term to the power. Finish the dot product first."
)
def _(A, B, degree):
    return np.sum((1 + A[:, None] * B) ** degree, axis=2)


@polynomial_kernel.mistake(
    "missing-transpose",
    "This pairs the rows of A with the columns of B. A sample is a row in both.",
)
def _(A, B, degree):
    return (1 + A @ B) ** degree


@polynomial_kernel.mistake(
    "pairs-of-columns", "This pairs columns with columns, but a sample is a row. Check the shapes."
)
def _(A, B, degree):
    return (1 + A.T @ B) ** degree


@polynomial_kernel.mistake(
    "entrywise-product", "`*` multiplies matching entries. Each pair of rows needs a dot product."
)
def _(A, B, degree):
    return (1 + A * B) ** degree


@polynomial_kernel.mistake(
    "a-with-itself", "You compare the rows of A with each other. Where does B come in?"
)
def _(A, B, degree):
    return (1 + A @ A.T) ** degree


gaussian_kernel = Exercise(
    linlab.gaussian_kernel,
    hints=[
        "First make the table of squared distances. Then apply the formula to each entry.",
        "`A[:, None, :] - B[None, :, :]` holds every difference, with the features on its "
        "last axis. Put brackets round all that you divide by.",
        "Fill in the gaps:\n"
        "differences = A[:, None, :] - B[None, :, :]\n"
        "squared = np.sum(___, axis=___)\n"
        "return np.exp(___)",
    ],
)


@gaussian_kernel.group("everyday data", 1)
def _(rng):
    return ((A, B, a_width(rng)) for A, B in pairs(rng, EVERYDAY))


@gaussian_kernel.group("other shapes and widths, and equal rows", 1)
def _(rng):
    yield from ((A, B, a_width(rng)) for A, B in pairs(rng, EDGES))
    for scale in (0.001, 100):
        yield scale * draws.floats(rng, 4, 2), scale * draws.floats(rng, 3, 2), scale * a_width(rng)
    A = draws.floats(rng, 6, 4)
    yield A, A, a_width(rng)
    yield A, np.vstack([A[3], A[0] + 500, A[3]]), a_width(rng)


@gaussian_kernel.group("integers", 1)
def _(rng):
    for (A, B), width in zip(integer_pairs(rng), (3, a_width(rng), 4), strict=True):
        yield A, B, width


@gaussian_kernel.mistake("missing-two", "Your bumps are too narrow. Look for the 2 in the formula.")
def _(A, B, width):
    return np.exp(-squared_gaps(A, B) / width**2)


@gaussian_kernel.mistake(
    "width-not-squared", "The distance is squared and the width is not. Their units must cancel."
)
def _(A, B, width):
    return np.exp(-squared_gaps(A, B) / (2 * width))


@gaussian_kernel.mistake("two-squared", "The 2 has been squared along with the width.")
def _(A, B, width):
    return np.exp(-squared_gaps(A, B) / (2 * width) ** 2)


@gaussian_kernel.mistake(
    "times-width",
    "You multiply by the squared width. `/ 2 * c` halves and then multiplies: use brackets.",
)
def _(A, B, width):
    return np.exp(-squared_gaps(A, B) / 2 * width**2)


@gaussian_kernel.mistake(
    "missing-minus", "Your values grow with distance. Rows that are far apart should score near 0."
)
def _(A, B, width):
    return np.exp(squared_gaps(A, B) / (2 * width**2))


@gaussian_kernel.mistake(
    "distance-not-squared",
    "You use the distance, and the formula has its square. A norm is a root.",
)
def _(A, B, width):
    return np.exp(-np.sqrt(squared_gaps(A, B)) / (2 * width**2))


@gaussian_kernel.mistake(
    "distance-squared-twice", "The squared distance has been squared a second time."
)
def _(A, B, width):
    return np.exp(-(squared_gaps(A, B) ** 2) / (2 * width**2))


@gaussian_kernel.mistake(
    "square-of-sum", "You add the features' differences before squaring them, so they can cancel."
)
def _(A, B, width):
    return np.exp(-(np.sum(A[:, None] - B, axis=2) ** 2) / (2 * width**2))


@gaussian_kernel.mistake(
    "mean-over-features", "You average over the features. A squared distance adds them up."
)
def _(A, B, width):
    return np.exp(-squared_gaps(A, B) / A.shape[1] / (2 * width**2))


@gaussian_kernel.mistake(
    "divided-outside-exp", "You divide after taking `exp`. The width belongs in the exponent."
)
def _(A, B, width):
    return np.exp(-squared_gaps(A, B)) / (2 * width**2)


@gaussian_kernel.mistake(
    "matching-rows-only",
    "You pair each row of A with one row of B only. It must meet every row of B.",
)
def _(A, B, width):
    return np.exp(-np.sum((A - B) ** 2, axis=1) / (2 * width**2))


@gaussian_kernel.mistake(
    "truncated-to-integers",
    "With integer inputs your entries lose their fractions. Make the result a float array.",
)
def _(A, B, width):
    return bumps(A, B, width).astype(A.dtype)


def kernel_matrix(rng, n):
    """Symmetric and full, with eigenvalues well clear of zero."""
    rows = rng.normal(0.4, 0.6, (n, n))
    return rows @ rows.T + np.diag(rng.uniform(0.5, 1.5, n))


kernel_ridge = Exercise(
    linlab.kernel_ridge,
    hints=[
        "Step 3 is a matrix times the unknown a, equal to t. Build that matrix, and solve.",
        "`np.eye(N)` is the identity matrix, and `np.linalg.solve(matrix, right_side)` "
        "solves. Try it on the example by hand.",
        "Fill in the gaps:\nN = ___\nreturn np.linalg.solve(K + ___, ___)",
    ],
)


@kernel_ridge.group("everyday data", 1)
def _(rng):
    return ((kernel_matrix(rng, n), draws.floats(rng, n), a_lam(rng)) for n in (3, 7, 11))


@kernel_ridge.group("one sample, a singular K, and other penalties", 0.5)
def _(rng):
    yield kernel_matrix(rng, 1), draws.floats(rng, 1), a_lam(rng)
    rows = draws.floats(rng, 6, 2)
    yield rows @ rows.T, draws.floats(rng, 6), a_lam(rng)
    for lam in (0.0, 1e-4, 30.0):
        yield kernel_matrix(rng, 5), draws.floats(rng, 5), lam


@kernel_ridge.group("integers", 0.5)
def _(rng):
    rows = rng.integers(-2, 4, (5, 3))
    K = rows @ rows.T + np.diag(rng.integers(1, 4, 5))
    t = rng.permutation(5) + rng.integers(1, 4)
    yield K, t, rng.uniform(0.25, 0.35)
    yield K, t, 2
    yield kernel_matrix(rng, 5), t, a_lam(rng)


MISSING_N = "Your penalty is N times too weak. J is a mean, so λ comes with the number of samples."


@kernel_ridge.mistake("missing-n", MISSING_N)
def _(K, t, lam):
    return dual_weights(K, t, lam)


@kernel_ridge.mistake("lam-over-n", "You divide λ by N. Look again at what multiplies I.")
def _(K, t, lam):
    return dual_weights(K, t, lam / len(t))


@kernel_ridge.mistake(
    "n-counts-entries",
    "Your penalty is N times too strong. N counts the rows of K, not its entries.",
)
def _(K, t, lam):
    return dual_weights(K, t, lam * K.size)


@kernel_ridge.mistake("penalty-subtracted", "The penalty has the wrong sign.")
def _(K, t, lam):
    return dual_weights(K, t, -lam * len(t))


@kernel_ridge.mistake(
    "added-everywhere", "λN is added to every entry of K. I has its ones on the diagonal only."
)
def _(K, t, lam):
    return np.linalg.solve(K + lam * len(t), t)


@kernel_ridge.mistake(
    "k-as-design-matrix",
    "That is lesson 8's ridge with K as the design matrix. K holds the products already.",
)
def _(K, t, lam):
    return dual_weights(K.T @ K, K.T @ t, lam * len(t))


@kernel_ridge.mistake(
    "fitted-values", "Those are the predictions for the training samples. Return the dual weights."
)
def _(K, t, lam):
    return K @ dual_weights(K, t, lam * len(t))


@kernel_ridge.mistake(
    "not-inverted",
    "You multiply t by the matrix. You need the vector that the matrix turns into t.",
)
def _(K, t, lam):
    return (K + lam * len(t) * np.eye(len(t))) @ t


@kernel_ridge.mistake(
    "entrywise-inverse",
    "`** -1` and `1 /` act on each entry alone. That is not a matrix's inverse.",
)
def _(K, t, lam):
    return (K + lam * len(t) * np.eye(len(t))) ** -1.0 @ t


@kernel_ridge.mistake(
    "entrywise-product",
    "`*` multiplies entry by entry, and leaves a matrix. The result is a vector.",
)
def _(K, t, lam):
    return np.linalg.inv(K + lam * len(t) * np.eye(len(t))) * t


@kernel_ridge.mistake(
    "centred-targets", "You centre t, but this model has no bias to hold its mean."
)
def _(K, t, lam):
    return dual_weights(K, t - t.mean(), lam * len(t))


@kernel_ridge.mistake(
    "truncated-to-integers",
    "A copy of an integer K holds integers, so λN loses its fraction there.",
)
def _(K, t, lam):
    shifted = K.copy()
    np.fill_diagonal(shifted, np.diag(K) + lam * len(t))
    return np.linalg.solve(shifted, t)


@kernel_ridge.mistake(
    "entrywise-division",
    "`/` divides entry by entry, and leaves a matrix. It does not solve equations.",
)
def _(K, t, lam):
    return t / (K + lam * len(t) * np.eye(len(t)))


def labelled_points(x, y):
    plt.scatter(x, y)
    plt.xlabel("residual")
    plt.ylabel("dual weight")


def plot_dual_weights(K, t, lam):
    a = dual_weights(K, t, lam * len(t))
    labelled_points(K @ a - t, a)


plot_dual_weights = Figure(
    plot_dual_weights,
    hints=[
        "In the sum that predicts, put training sample j in place of the new sample. The "
        "kernels in that sum are then one row of K.",
        "`kernel_ridge` gives the dual weights. `plt.scatter(across, up)` draws points, and "
        "`plt.xlabel` and `plt.ylabel` name the axes.",
        "Fill in the gaps:\n"
        "a = ___\n"
        "y = ___ @ ___\n"
        "plt.scatter(___, ___)\n"
        "plt.xlabel(___)\n"
        "plt.ylabel(___)",
    ],
)


@plot_dual_weights.group("everyday data, and integer targets", 2)
def _(rng):
    yield kernel_matrix(rng, 7), draws.floats(rng, 7) + 1, rng.uniform(0.25, 0.4)
    yield kernel_matrix(rng, 5), rng.permutation(5) + 1, rng.uniform(0.4, 0.7)


@plot_dual_weights.mistake(
    "residual-reversed",
    "Your residuals have the other sign. In this course the residual is the prediction "
    "less the target.",
)
def _(K, t, lam):
    a = dual_weights(K, t, lam * len(t))
    labelled_points(t - K @ a, a)


@plot_dual_weights.mistake(
    "predictions-across",
    "The horizontal axis shows the predictions. A residual also involves the target.",
)
def _(K, t, lam):
    a = dual_weights(K, t, lam * len(t))
    labelled_points(K @ a, a)


@plot_dual_weights.mistake(
    "weights-as-predictions",
    "You subtract the targets from the dual weights. Those are not predictions until K "
    "has acted on them.",
)
def _(K, t, lam):
    a = dual_weights(K, t, lam * len(t))
    labelled_points(a - t, a)


@plot_dual_weights.mistake(
    "targets-as-weights",
    "You predict with K times the targets. The sum that predicts holds the dual weights.",
)
def _(K, t, lam):
    labelled_points(K @ t - t, dual_weights(K, t, lam * len(t)))


def studies(rng, matrices):
    """Targets lie well above zero, so that a model with a bias predicts something else."""
    for X_train, X in matrices:
        yield X_train, rng.uniform(1, 6, len(X_train)), X, a_width(rng), a_lam(rng)


kernel_predict = Exercise(
    linlab.kernel_predict,
    hints=[
        "You need two kernel matrices: one to fit the heights of the bumps, and one to read "
        "the bumps at the new rows.",
        "The first is (N, N), and goes to `kernel_ridge`. The second is (N_new, N), and "
        "multiplies the dual weights.",
        "Fill in the gaps:\n"
        "a = kernel_ridge(gaussian_kernel(___, ___, width), t, lam)\n"
        "return gaussian_kernel(___, ___, width) @ ___",
    ],
)


@kernel_predict.group("everyday data", 1)
def _(rng):
    return studies(rng, pairs(rng, EVERYDAY))


@kernel_predict.group("other shapes, far and repeated rows, and no penalty", 1)
def _(rng):
    yield from studies(rng, pairs(rng, EDGES))
    X = draws.floats(rng, 5, 2)
    yield from studies(rng, [(X, X), (X[[0, 1, 1, 2]], np.vstack([X[3], X[4] + 500]))])
    spaced = rng.permutation(5)[:, None] + rng.uniform(0, 0.2, (5, 2))
    for lam in (0.0, 1e-4):
        yield spaced, rng.uniform(1, 6, 5), rng.uniform(0, 4, (3, 1)) + [0, 0.3], 0.8, lam


@kernel_predict.group("integers", 1)
def _(rng):
    settings = ((3, a_lam(rng)), (a_width(rng), 2), (4, a_lam(rng)))
    for (X_train, X), (width, lam) in zip(integer_pairs(rng), settings, strict=True):
        yield X_train, rng.permutation(len(X_train)) + 2, X, width, lam


@kernel_predict.mistake("missing-n", MISSING_N)
def _(X_train, t, X, width, lam):
    return bumps(X, X_train, width) @ dual_weights(bumps(X_train, X_train, width), t, lam)


@kernel_predict.mistake(
    "n-twice", "Your penalty is N times too strong. `kernel_ridge` multiplies λ by N already."
)
def _(X_train, t, X, width, lam):
    a = dual_weights(bumps(X_train, X_train, width), t, lam * len(t) ** 2)
    return bumps(X, X_train, width) @ a


@kernel_predict.mistake(
    "n-of-new-rows", "Your N counts the rows of X. It should count the rows that are being fitted."
)
def _(X_train, t, X, width, lam):
    return bumps(X, X_train, width) @ dual_weights(bumps(X_train, X_train, width), t, lam * len(X))


@kernel_predict.mistake(
    "adds-a-bias",
    "You take the mean off t and add it back. This model has no bias: use t as it is.",
)
def _(X_train, t, X, width, lam):
    a = dual_weights(bumps(X_train, X_train, width), t - t.mean(), lam * len(t))
    return bumps(X, X_train, width) @ a + t.mean()


@kernel_predict.mistake(
    "predicts-training-rows", "These are the predictions for X_train. Where does X come in?"
)
def _(X_train, t, X, width, lam):
    K = bumps(X_train, X_train, width)
    return K @ dual_weights(K, t, lam * len(t))


@kernel_predict.mistake(
    "returns-dual-weights",
    "These are the dual weights. One step is left: use them to predict at X.",
)
def _(X_train, t, X, width, lam):
    return dual_weights(bumps(X_train, X_train, width), t, lam * len(t))


@kernel_predict.mistake(
    "kernel-transposed",
    "The second kernel matrix is the wrong way round. It needs a row for each row of X.",
)
def _(X_train, t, X, width, lam):
    return bumps(X_train, X, width) @ dual_weights(bumps(X_train, X_train, width), t, lam * len(t))


@kernel_predict.mistake(
    "new-rows-with-themselves",
    "You compare the rows of X with each other. The bumps sit on the training samples.",
)
def _(X_train, t, X, width, lam):
    return bumps(X, X, width) @ dual_weights(bumps(X_train, X_train, width), t, lam * len(t))


@kernel_predict.mistake(
    "targets-as-weights",
    "You use the targets as the bumps' heights. Those have to be fitted first.",
)
def _(X_train, t, X, width, lam):
    return bumps(X, X_train, width) @ t


@kernel_predict.mistake("width-and-lam-swapped", "`width` and `lam` have changed places.")
def _(X_train, t, X, width, lam):
    return bumps(X, X_train, lam) @ dual_weights(bumps(X_train, X_train, lam), t, width * len(t))


@kernel_predict.mistake(
    "entrywise-product",
    "This holds each bump's share of each prediction. A prediction adds the shares up.",
)
def _(X_train, t, X, width, lam):
    return bumps(X, X_train, width) * dual_weights(bumps(X_train, X_train, width), t, lam * len(t))


@kernel_predict.mistake(
    "missing-two", "Your bumps are too narrow. Look for the 2 in the Gaussian kernel."
)
def _(X_train, t, X, width, lam):
    narrow = width / np.sqrt(2)
    a = dual_weights(bumps(X_train, X_train, narrow), t, lam * len(t))
    return bumps(X, X_train, narrow) @ a


@kernel_predict.mistake(
    "summed-over-everything",
    "That is the total of all the predictions. Add the bumps up for each row of X separately.",
)
def _(X_train, t, X, width, lam):
    a = dual_weights(bumps(X_train, X_train, width), t, lam * len(t))
    return np.sum(bumps(X, X_train, width) * a)


@OwnSample
def sample(rng):
    biopsies = data.breast_cancer()
    rows = rng.permutation(len(biopsies.t))[:200]
    X, t = biopsies.X[rows], biopsies.t[rows]
    X = (X - X[:100].min(axis=0)) / np.ptp(X[:100], axis=0)
    return X[:100], t[:100], X[100:], t[100:]


WIDTHS, LAMS = (0.4, 0.8, 1.6, 3.2, 6.4), (1e-5, 1e-4, 1e-3, 1e-2)


def least_cost(X, t, X_val, t_val):
    within, across = squared_gaps(X, X), squared_gaps(X_val, X)
    costs = []
    for width in WIDTHS:
        K, K_val = (np.exp(-gaps / (2 * width**2)) for gaps in (within, across))
        costs += [np.mean((K_val @ dual_weights(K, t, lam * len(t)) - t_val) ** 2) for lam in LAMS]
    return min(costs) / 2


my_least_cost = Question(
    "my_least_cost",
    2,
    lambda study: least_cost(*study),
    rtol=0,
    atol=0.00011,
    hints=[
        "For each pair, fit the training biopsies, predict for the validation biopsies, and "
        "find the cost. Keep the least.",
        "`kernel_predict` fits and predicts in one call. J is half the mean squared residual, "
        "with no penalty.",
        "Fill in the gaps:\n"
        "costs = []\n"
        "for width in my_widths:\n"
        "    for lam in my_lams:\n"
        "        y = kernel_predict(___, ___, ___, width, lam)\n"
        "        costs.append(___)\n"
        "print(min(costs))",
    ],
)


@my_least_cost.mistake("missing-half", "That is the mean squared residual. J is half of it.")
def _(study):
    return 2 * least_cost(*study)


@my_least_cost.mistake(
    "training-cost",
    "That is the least cost on the training biopsies. Score the validation biopsies.",
)
def _(study):
    return least_cost(*study[:2], *study[:2])


def score_of(study, choose):
    """`choose` picks a validation row from the (validation, training) squared distances."""
    X, t, X_val, _ = study
    return kernel_predict(X, t, X_val, 1.6, 1e-3)[choose(squared_gaps(X_val, X))]


my_strangest_score = Question(
    "my_strangest_score",
    2,
    lambda study: score_of(study, lambda gaps: gaps.min(axis=1).argmax()),
    rtol=0,
    atol=0.0011,
    hints=[
        "Find each validation biopsy's nearest training biopsy. Then find the validation "
        "biopsy for which even that one is farthest.",
        "The Gaussian kernel falls as the distance grows, so the nearest biopsy is the one "
        "with the largest kernel. Both sets have 100 rows, so no error will warn you of a "
        "wrong axis.",
        "Fill in the gaps:\n"
        "likeness = gaussian_kernel(my_X_val, my_X, 1.6)\n"
        "to_nearest = np.max(likeness, axis=___)\n"
        "row = ___\n"
        "print(kernel_predict(___)[row])",
    ],
)


@my_strangest_score.mistake(
    "wrong-axis",
    "That row number belongs to the strangest training biopsy. You need one number for "
    "each validation biopsy.",
)
def _(study):
    return score_of(study, lambda gaps: gaps.min(axis=0).argmax())


@my_strangest_score.mistake(
    "most-familiar",
    "That is the score of the biopsy that is closest to a training biopsy. A large kernel "
    "means a small distance.",
)
def _(study):
    return score_of(study, lambda gaps: gaps.min(axis=1).argmin())


work_at_degree_50 = Practice(
    "work_at_degree_50",
    "a",
    options="abc",
    reasons={
        "a": "It is still one dot product of length 30, and then one power of a single number.",
        "b": "The degree enters only in the last step, as the power of a single number. Nearly "
        "all the work comes before it.",
        "c": "That would be so if the kernel built the columns. Which lines of your function "
        "depend on how many there are?",
    },
)

narrow_limit = Practice(
    "narrow_limit",
    "c",
    options="abc",
    reasons={
        "a": "Most entries do fade to 0. But how far is a sample from itself?",
        "b": "That is the other limit. With a huge width, every distance counts as nothing.",
        "c": "A sample is at distance 0 from itself, so its kernel is 1 at any width. All the "
        "others fade.",
    },
)

largest_dual_weight = Practice(
    "largest_dual_weight",
    "b",
    options="abcd",
    reasons={
        "a": "The radius is on neither axis. Look at where the highest and lowest points lie "
        "across the figure.",
        "b": "Step 1 says so: each dual weight is minus the residual, divided by λN. That is "
        "why the points lie on a line.",
        "c": "A malignant biopsy among others like it needs hardly any weight. Look at the "
        "horizontal axis.",
        "d": "Those have residuals near 0. What are the dual weights in the middle of the figure?",
    },
)

downward_bumps = Practice(
    "downward_bumps",
    "c",
    options="abc",
    reasons={
        "a": "A ridge penalty shrinks weights toward zero, and has no liking for either sign. "
        "These bumps would be there without it.",
        "b": "A benign biopsy far from all others is fitted perfectly by no bump at all, since "
        "its target is 0.",
        "c": "Where the neighbours' bumps add up to more than a biopsy's target, its own bump "
        "must pull the sum down.",
    },
)

training_favourite = Practice(
    "training_favourite",
    "a",
    options="abc",
    reasons={
        "a": "A narrow bump can meet its own target without disturbing any other, so the "
        "training biopsies are fitted almost exactly.",
        "b": "That is a good guess for the validation cost. The training cost rewards a model "
        "for remembering each biopsy.",
        "c": "A wide kernel gives the smoothest fit, which has the least freedom to meet each "
        "target.",
    },
)
