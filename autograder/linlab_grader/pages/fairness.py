"""The markers side by side: on all that each marked, and on the answers that two of them marked."""

import statistics
from collections import defaultdict
from dataclasses import dataclass, field

from linlab_grader.records.markings import Markings, Scored
from linlab_grader.records.standings import Standing


@dataclass(frozen=True)
class MarkedTwice:
    student: str
    counted: str  # the marker whose mark counts
    marks: dict[str, Scored]  # by marker

    @property
    def disputed(self) -> list[int]:
        """The numbers of the items that only one of the two gave."""
        one, other = (scored.items for scored in self.marks.values())
        pairs = enumerate(zip(one, other, strict=False), 1)
        return [number for number, (mine, theirs) in pairs if mine[1] != theirs[1]]

    @property
    def is_agreed(self) -> bool:
        return len({scored.score for scored in self.marks.values()}) == 1


@dataclass
class MarkersOfQuestion:
    scores: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))  # by marker
    pairs: dict[tuple[str, ...], list[MarkedTwice]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def mean_on_shared(self, pair: tuple[str, ...], marker: str) -> float:
        return statistics.fmean(answer.marks[marker].score for answer in self.pairs[pair])


def compare_markers(standings: list[Standing], markings: Markings) -> dict[str, MarkersOfQuestion]:
    """By question, on the marks as they were given. Empty unless there are two markers."""
    questions: dict[str, MarkersOfQuestion] = defaultdict(MarkersOfQuestion)
    names = set[str]()
    for student, item in ((s.student, item) for s in standings for item in s.items):
        first, mark = item.marking.first, item.mark
        if not (first and first.marker):
            continue
        readings = filter(None, [item.marking.second, first])
        marks = {
            r.marker: markings.scored(r, mark.key, mark.max_score) for r in readings if r.marker
        }
        question = questions[item.label]
        question.scores[first.marker].append(marks[first.marker].score)
        if len(marks) == 2:
            question.pairs[tuple(sorted(marks))].append(MarkedTwice(student, first.marker, marks))
        names |= marks.keys()
    return questions if len(names) > 1 else {}
