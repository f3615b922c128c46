"""Other answers to the lesson's exercises, and the numbers in its prose."""

import numpy as np
from course_tools import prose

import linlab
from linlab_kit import data
from linlab_kit.figures.linear_model import best_of_many_lines

RIGHT = {
    "predict": [
        "lambda X, w, b: [sum(x * v for x, v in zip(row, w)) + b for row in X]",
        "lambda X, w, b: np.c_[np.ones(len(X)), X] @ np.r_[b, w]",
        "lambda A, v, c: np.einsum('nd,d->n', A, v) + c",
    ],
    "add_bias_column": [
        "lambda X: np.insert(X, 0, 1, axis=1)",
        "lambda X: [[1, *row] for row in X]",
        "lambda X: np.pad(X, ((0, 0), (1, 0)), constant_values=1)",
    ],
    "squared_error": [
        "lambda y, t: 0.5 * np.square(t - y)",
        "lambda y, t: [(a - b) * (a - b) / 2 for a, b in zip(y, t)]",
        "lambda y, t: (y * y + t * t) / 2 - y * t",
    ],
    "absolute_error": [
        "lambda y, t: np.maximum(y - t, t - y)",
        "lambda y, t: np.sqrt((y - t) ** 2)",
        "lambda y, t: tuple(abs(a - b) for a, b in zip(y, t))",
    ],
    "cost": [
        "lambda X, t, w, b: np.linalg.norm(X @ w + b - t) ** 2 / (2 * len(X))",
        "lambda X, t, w, b: float(sum((x @ w + b - u) ** 2 for x, u in zip(X, t))) / len(t) / 2",
        "lambda X, t, w, b: np.array(rmse(predict(X, w, b), t) ** 2 / 2)",
    ],
    "rmse": [
        "lambda y, t: np.linalg.norm(y - t) / len(y) ** 0.5",
        "lambda y, t: (2 * squared_error(y, t).mean()) ** 0.5",
        "lambda y, t: __import__('math').dist(y, t) / np.sqrt(t.size)",
    ],
    "r_squared": [
        "lambda y, t: 1 - np.sum((y - t) ** 2) / (np.sum((t - t.mean()) ** 2) + 1e-12)",
        "lambda y, t: 1 - rmse(y, t) ** 2 / np.var(t)",
        "lambda y, t: 1 - (y - t) @ (y - t) / (t @ t - t.sum() ** 2 / len(t))",
        "lambda y, t: 1 - sum(squared_error(y, t)) / sum(squared_error(t.mean() + 0 * t, t))",
    ],
}

WRONG = {
    "predict": [
        "lambda X, w, b: np.squeeze(X @ w + b)",
        "lambda X, w, b: (w @ X if X.shape[0] == len(w) else X @ w) + b",
        "def predict(X, w, b):\n y = X @ w\n y += b\n return y",
    ],
    "add_bias_column": [
        "lambda X: X if (X[:, 0] == 1).all() else np.c_[np.ones(len(X)), X]",
        "lambda X: np.c_[np.ones(max(X.shape)), X]",
    ],
    "squared_error": [
        "def squared_error(y, t):\n r = (y - t) ** 2\n r /= 2\n return r",
        "def squared_error(y, t):\n y -= t\n return y**2 / 2",
        "lambda y, t: ((y - t) ** 2 / 2).astype(t.dtype)",
    ],
    "absolute_error": [
        "lambda y, t: abs(abs(y) - abs(t))",
        "lambda y, t: np.abs(np.abs(y) - np.abs(t))",
        "lambda y, t: np.abs(y - t).astype(y.dtype)",
    ],
    "cost": [
        "lambda X, t, w, b: np.var(X @ w + b - t) / 2",
        "lambda X, t, w, b: np.sum((X @ w + b - t) ** 2) / (2 * max(X.shape))",
    ],
    "rmse": ["lambda y, t: np.sqrt(np.sum((y - t) ** 2) / max(len(t) - 1, 1))"],
    "r_squared": [
        "lambda y, t: 1 - np.var(y - t) / np.var(t)",
        "lambda y, t: abs(1 - np.mean((y - t) ** 2) / np.var(t))",
    ],
}

# Changed lines that pass, and why each is still right.
EQUIVALENT = {}


def test_the_numbers_in_the_prose():
    patients, text = data.diabetes(), prose("01_linear_model")
    x, t = patients.column("bmi"), patients.t
    one = (x[:, None], np.array([10.0]), -112.0)
    three = linlab.predict(patients.columns("bmi", "bp", "ltg"), np.array([6.5, 0.9, 50]), -337)
    for phrase in (
        f"measured {len(t)} people",
        f"from {t.min():.0f} to {t.max():.0f}",
        f"score of {t[5]:.0f} into {10 * t[5]:.0f}",
        f"a cost of {linlab.cost(one[0], t, *one[1:]):.0f}.",
        f"typical miss is {linlab.rmse(linlab.predict(*one), t):.0f} points",
        f"from {t.std():.0f} points to {linlab.rmse(three, t):.0f},",
        f"account for {linlab.r_squared(three, t):.0%}",
    ):
        assert phrase in text


def test_the_typo_moves_only_the_squared_errors_line_far():
    patients = data.diabetes()
    x, t = patients.column("bmi")[:15], patients.t[:15]
    mistyped = np.where(np.arange(15) == 5, 10 * t, t)

    def turn(loss):
        return abs(best_of_many_lines(loss, x, t)[0] - best_of_many_lines(loss, x, mistyped)[0])

    assert turn(linlab.squared_error) > 4 * turn(linlab.absolute_error)
