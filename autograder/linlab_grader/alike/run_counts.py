"""How many of a class's answers have each run of tokens, and so how unexpected each run is."""

import math
from collections.abc import Container
from functools import cache
from typing import Any

import numpy as np

from linlab_grader.alike.tokens import Passage


class RunCounts:
    def __init__(self, passages: list[Passage], lengths: tuple[int, ...]) -> None:
        from sklearn.feature_extraction.text import CountVectorizer  # slow to import

        runs_of = cache(lambda passage: {run for n in lengths for run in passage.runs(n)})
        vectorizer = CountVectorizer(analyzer=runs_of, dtype=np.float64)
        self._matrix = vectorizer.fit_transform(passages)
        totals, self._columns = self._matrix.sum(axis=0).tolist()[0], vectorizer.vocabulary_
        self._counts = {run: totals[column] for run, column in self._columns.items()}
        self._counts[""] = len(passages) + 1
        self._lengths, self._shorter = lengths, dict(zip(lengths, (0, *lengths), strict=False))

    def vectors(self, given: Container[str]) -> Any:
        """A run's weight is its surprise once it has begun, so a stock phrase counts only once."""
        weights = np.zeros(len(self._columns))
        for run, column in self._columns.items():
            # What only one student has is left out, since a copy is hidden by adding just that.
            if self._counts[run] > 1 and run not in given:
                tokens = run.split(" ")
                start = " ".join(tokens[: self._shorter[len(tokens)]])
                weights[column] = math.log(self._counts[start] / self._counts[run])
        return self._matrix.multiply(np.sqrt(weights)).tocsr()

    def shared_surprise(self, one: Passage, other: Passage) -> float:
        """Minus the logarithm of the chance of the tokens that both have, going by the others.

        Each token is judged in the longest run whose start anyone else has written.
        """
        theirs, total = {run for n in self._lengths for run in other.runs(n)}, 0.0
        for end in range(1, len(one.tokens) + 1):
            for length in (n for n in reversed(self._lengths) if n <= end):
                tokens = one.tokens[end - length : end]
                run, start = " ".join(tokens), " ".join(tokens[: self._shorter[length]])
                if run in theirs and self._counts[start] > 2:
                    surprise = math.log((self._counts[start] - 1) / (self._counts[run] - 1))
                    total += surprise / (length - self._shorter[length])
                    break
        return total
