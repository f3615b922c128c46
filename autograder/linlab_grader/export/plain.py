"""Grades as a plain CSV file, with a row for each student."""

import csv
import io

from linlab_grader.base.table import inert
from linlab_grader.collect.gradefile.columns import written
from linlab_grader.export.outcome import ExportResult
from linlab_grader.export.scores import AssignmentMarks, Policy, total_of
from linlab_grader.records.roster import Roster


def plain_csv(
    roster: Roster, all_marks: list[AssignmentMarks], policy: Policy, points: float | None
) -> ExportResult:
    outcome, text = ExportResult(), io.StringIO()
    possible = sum(marks.max_score for marks in all_marks)
    scale = points / possible if points and possible else 1.0
    each = [marks.assignment for marks in all_marks] if len(all_marks) > 1 else []
    doubt = {marks.assignment for marks in all_marks if marks.unmatched or marks.anonymous}
    writer = csv.writer(text)
    about = ["student", "last_name", "first_name", "email"]
    writer.writerow([*about, *map(inert, each), "score", "max_score", "status", "notes"])
    with_work = {student for marks in all_marks for student in marks.standings}
    people = {s: p for s, p in roster.people.items() if s in with_work or not p.has_left}
    for student, person in sorted(people.items()):
        parts = [(marks, student) for marks in all_marks]
        total = total_of(parts, policy, doubt)
        outcome.note_total(student, total)
        scores = [total_of([part], policy, doubt).score for part in parts if each]
        scores += [None if total.score is None else total.score * scale, possible * scale]
        standings = (marks.standings.get(student) for marks in all_marks)
        notes = [*total.reasons, *(s.late_note for s in standings if s and s.late_note)]
        if person.has_left:
            notes.append("no longer in the roster")
        writer.writerow(
            [
                *map(inert, [student, person.last, person.first, person.keys.get("email", "")]),
                *("" if score is None else written(score) for score in scores),
                total.status,
                inert("; ".join(notes)),
            ]
        )
    # Without the byte-order mark, Excel misreads every accent.
    outcome.content = text.getvalue().encode("utf-8-sig", errors="replace")
    outcome.summary = (
        f"{outcome.filled} scores for {len(people)} students, out of {possible * scale:g}"
    )
    return outcome
