"""The course's real data sets. Their sources and licences are in datasets/README.md."""

import io
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np

from linlab_kit.marking.plain import value_record


@value_record
@dataclass(frozen=True)
class DataSet:
    """Inputs `X` (N, D) and targets `t` (N,), with a short name and an axis label for each."""

    X: np.ndarray
    t: np.ndarray
    names: list[str]
    labels: list[str]
    target_label: str

    def column(self, name: str) -> np.ndarray:
        return self.X[:, self.names.index(name)].copy()

    def columns(self, *names: str) -> np.ndarray:
        return np.column_stack([self.column(name) for name in names])


def _text(name: str) -> str:
    file = files("linlab_kit") / "datasets" / f"{name}.csv"
    if not file.is_file():
        raise LookupError(f"A handout has only the data that its lesson uses, and not {name}.")
    return file.read_text(encoding="utf-8")


def _load(name: str) -> DataSet:
    """A file has a row of names, a row of labels, and then numbers, with the target last."""
    header, captions, *rows = _text(name).splitlines()
    values = np.loadtxt(rows, delimiter=",")
    *labels, target_label = captions.split(",")
    X, t = values[:, :-1].copy(), values[:, -1].copy()
    return DataSet(X, t, header.split(",")[:-1], labels, target_label)


def diabetes() -> DataSet:
    """442 patients: ten measurements in raw units, and the disease's progress a year later."""
    return _load("diabetes")


def breast_cancer() -> DataSet:
    """569 biopsies: 30 measurements of cell nuclei. The target is 1 where malignant, else 0."""
    return _load("breast_cancer")


def co2() -> DataSet:
    """Weekly CO₂ in the air at Mauna Loa, 1958 to 2001, less the weeks with no reading."""
    return _load("co2")


def engel() -> DataSet:
    """235 Belgian households, published in 1857: yearly income, and spending on food."""
    return _load("engel")


def stack_loss() -> DataSet:
    """21 days of a plant that oxidises ammonia, and how much of the ammonia escaped."""
    return _load("stack_loss")


def longley() -> DataSet:
    """The US economy, 1947 to 1962: six nearly dependent columns, and employment."""
    return _load("longley")


def nhanes() -> Any:
    """3,000 US adults, 2017 to 2018, as a pandas table with a row for each blood-pressure reading.

    Two troubles are added here to the survey's own: more refusals, and the column `recall`.
    """
    import pandas as pd

    people = pd.read_csv(io.StringIO(_text("nhanes")))
    readings = people.filter(like="diastolic")
    people = people.drop(columns=readings.columns)
    people.loc[people.index % 50 == 0, "weight"] = 7777
    usual = readings.where(readings > 0).mean(axis=1)
    people["recall"] = np.select([usual >= 90, usual >= 80, usual >= 70], [1, 6, 12], 24)
    table = people.loc[people.index.repeat(3)].reset_index(drop=True)
    table.insert(1, "reading", np.tile([1, 2, 3], len(people)))
    return table.assign(diastolic=readings.to_numpy().ravel())
