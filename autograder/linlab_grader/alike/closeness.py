"""The pairs of answers to one question that are far closer than that class's answers usually are.

An answer is a set of runs of tokens, each weighted by how unexpected it is in this class. What
counts is the margin by which its nearest neighbour stands out from the next few, so an answer that
many give has no match. Those margins are maxima, so a Gumbel distribution is fitted to the class's.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab_grader.alike.run_counts import RunCounts
from linlab_grader.alike.tokens import Passage

FEW = 5  # a likeness among more students than this is taken for the usual way to answer
_ENOUGH_TO_FIT = 30
_LEAST_MARGIN, _SURE_MARGIN = 0.2, 0.6
_GUMBEL_MAD, _GUMBEL_MEDIAN = 0.767, 0.367  # in units of its scale


@dataclass(frozen=True)
class Standard:
    """How one kind of answer is compared."""

    lengths: tuple[int, int, int]  # of the runs
    least_runs: int  # of the longest kind, that were not given. Less can be the same by chance
    least_share: float  # of the middle runs of the shorter answer, that the other has too
    least_share_unfitted: float  # the same, in a class too small to show what is usual
    pairs_by_chance: float  # how many the fit may expect, for each question
    caution: float  # times the surprise that one of all the class's pairs reaches by chance

    def is_enough(self, passage: Passage, given: set[str]) -> bool:
        return len(set(passage.runs(self.lengths[-1])) - given) >= self.least_runs

    def share(self, one: Passage, other: Passage, given: set[str]) -> float:
        left, right = (set(passage.runs(self.lengths[1])) - given for passage in (one, other))
        return len(left & right) / max(1, min(len(left), len(right)))


def close_pairs(
    passages: list[Passage], given: set[str], standard: Standard
) -> dict[tuple[int, int], float]:
    """By the pair's places, how unusual it is: minus the logarithm of one answer's chance of it."""
    long = {passage for passage in set(passages) if standard.is_enough(passage, given)}
    is_long = np.array([passage in long for passage in passages])
    if is_long.sum() < 2:
        return {}
    counts = RunCounts(passages, standard.lengths)
    margins, neighbours = _margins(counts.vectors(given))
    best = margins.max(axis=1)[is_long]
    centre, scale, least, share = 0.0, 0.05, _LEAST_MARGIN, standard.least_share_unfitted
    if len(best) >= _ENOUGH_TO_FIT:
        median = float(np.median(best))  # copies do not move it, as they would a mean
        scale = max(float(np.median(abs(best - median))) / _GUMBEL_MAD, 0.01)
        centre, share = median - _GUMBEL_MEDIAN * scale, standard.least_share
        rare = centre + scale * math.log(len(best) / 2 / standard.pairs_by_chance)
        least = min(max(rare, _LEAST_MARGIN), _SURE_MARGIN)
    # Among so many pairs, some choose the same few stock sentences by chance.
    pairs, by_chance = {}, standard.caution * math.log(len(passages) ** 2 / 2)
    for one, rank in zip(*np.nonzero(margins >= least), strict=True):
        first, second = sorted((int(one), int(neighbours[one, rank])))
        both = passages[first], passages[second]
        is_close = long.issuperset(both) and standard.share(*both, given) >= share
        if is_close and counts.shared_surprise(*both) >= by_chance:
            pairs[first, second] = float((margins[one, rank] - centre) / scale)
    return pairs


def _margins(vectors: Any) -> tuple[np.ndarray, np.ndarray]:
    """For each answer, its nearest neighbours' margins and places."""
    from sklearn.neighbors import NearestNeighbors

    count = vectors.shape[0]
    search = NearestNeighbors(n_neighbors=min(FEW, count - 1), metric="cosine").fit(vectors)
    distances, neighbours = search.kneighbors()
    usual = distances[:, -1] if count > FEW else np.ones(count)
    return np.minimum(usual[:, None], usual[neighbours]) - distances, neighbours
