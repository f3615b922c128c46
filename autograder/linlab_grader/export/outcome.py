"""What an export wrote, and all that the instructor should know before uploading it."""

from collections import defaultdict
from dataclasses import dataclass, field

from linlab_grader.base.terminal import show_list, show_names
from linlab_grader.export.scores import AssignmentMarks, Total

UNFILLED = "Not filled in"
_SHARED_BY = 5  # students with one reason are listed on one line from this many


@dataclass
class ExportResult:
    content: bytes = b""
    summary: str = ""
    filled: int = 0
    advice: list[str] = field(default_factory=list)  # on uploading it
    lists: dict[str, list[tuple[str, str]]] = field(default_factory=lambda: defaultdict(list))

    def note(self, title: str, who: str, why: str = "") -> None:
        self.lists[title].append((who, why))

    def note_total(self, who: str, total: Total) -> None:
        self.filled += total.score is not None
        titles = {"partial": "Filled in, but not final", "missing": "Given 0"}
        title = titles.get(total.status, "Summed without some of the work")
        if total.reasons:
            self.note(UNFILLED if total.score is None else title, who, "; ".join(total.reasons))

    def show(self, all_marks: list[AssignmentMarks]) -> None:
        for title, notes in self.lists.items():
            show_list(title, _grouped(notes))
        for marks in all_marks:
            show_names(f"Entries of {marks.assignment} that are matched to nobody", marks.unmatched)
            late = [s for s in marks.standings.values() if s.origin.late]
            flag = "flagged late by the platform, which gives no time"
            notes = [(s.student, s.late_note or flag) for s in late]
            show_list(f"Late for {marks.assignment}", _grouped(notes))


def _grouped(notes: list[tuple[str, str]]) -> list[str]:
    by_reason = defaultdict(list)
    for who, why in notes:
        by_reason[why].append(who)
    return [
        f"{who}: {why}".removesuffix(": ")
        for why, people in by_reason.items()
        for who in ([", ".join(people)] if len(people) >= _SHARED_BY else people)
    ]
