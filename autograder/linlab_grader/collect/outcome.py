"""What `collect` says when it is done."""

from collections.abc import Iterator
from pathlib import Path

from linlab_grader.base.terminal import console, show_list, show_names
from linlab_grader.collect.collecting import Collection
from linlab_grader.collect.counting import Credit
from linlab_grader.collect.matching import ANONYMOUS
from linlab_grader.records.people import squashed


def show_collection(done: Collection) -> None:
    credits, assignment = done.credits, done.assignment
    show_list("Left out", done.skipped)
    notes = [f"{student}: {note}" for student, o in done.origins.items() for note in o.notes]
    show_list("Notes", [*notes, *done.placer.notes, *done.doubts, *_older(done)])
    several = (c for c in credits.values() if len(c.attempts) > 1)
    show_names(
        "Several attempts",
        (f"{c.student} ({c.number} of {len(c.attempts)} counts)" for c in several),
    )
    show_names("Flagged late, with no time", (s for s, o in done.origins.items() if o.late))
    show_names("No longer in the roster, so no work is expected", done.departed)
    show_names("Credited alone, but under another name. If a team's, give --teams", _alone(done))
    present = set(done.course.students(assignment))
    if anonymous := sum(student.startswith(ANONYMOUS) for student in credits):
        console.print(f"{anonymous} are anonymous. Collect again once the platform shows names.")
    else:
        missing = done.roster.people.keys() - present - done.roster.departed()
        show_names("No submission", sorted(s for s in missing if not s.startswith(ANONYMOUS)))
    _show_times(done)
    if questions := [f"{s.label} {s.question}" for s in done.senders if s.question]:
        show_list("Not matched, so kept but not graded", questions)
        console.print(f"Settle each with: linlab collect {assignment} --match ENTRY=STUDENT")
    summary = f"{len(credits)} students have work for {assignment}"
    if done.downloaded:
        read = f"Read {len(done.downloaded)} attempts ({done.platform})"
        summary = f"{read}, {done.attempt_store.added} of them new. {summary}"
    console.print(f"{summary}; it changed for {done.placer.changed}.")


def show_attempts(done: Collection) -> None:
    folder = done.attempt_store.folder
    for student, credit in done.credits.items():
        show_list(student, _attempt_lines(credit, folder))
    unplaced = (attempt for s in done.senders if not s.students for attempt in s.attempts)
    show_list("Nobody's", (f"entry {a.key}, in {folder / a.folder}" for a in unplaced))


def _attempt_lines(credit: Credit, folder: Path) -> Iterator[str]:
    for number, attempt in enumerate(credit.attempts, 1):
        label = f"{number} counts" if attempt is credit.counted else number
        time = attempt.time or "no time"
        if attempt.late:
            time += ", flagged late"
        yield f"{label}: entry {attempt.key}, {time}, in {folder / attempt.folder}"


def _alone(done: Collection) -> list[str]:
    """Canvas files a group's work under the group's name and one member's id."""
    return [
        f"{sender.own} as {name}"
        for sender in done.senders
        if sender.platform == "canvas" and sender.is_sure and sender.students == [sender.own]
        if (spellings := done.roster.people[sender.students[0]].spellings())
        if (name := squashed(sender.attempts[-1].name)) and name not in spellings
    ]


def _older(done: Collection) -> list[str]:
    """Students for whom this download brought nothing as late as what they already had."""
    fresh = {id(attempt) for attempt in done.downloaded if not attempt.undone}
    behind = [
        f"{student}={number}"
        for student, credit in done.credits.items()
        if id(credit.attempts[-1]) not in fresh
        for number, attempt in enumerate(credit.attempts, 1)
        if id(attempt) in fresh
    ]
    advice = "this download has older work than was collected before. To count it, give --use"
    return [f"{advice} with any of: {' '.join(behind)}"] if behind else []


def _show_times(done: Collection) -> None:
    if done.lacks_zone():
        console.print(
            "The times have no zone. For deadlines, set course.toml's `timezone` and collect again."
        )
    settings = done.course.settings
    has_dates = any(origin.due for origin in done.origins.values())
    if has_dates and settings.late and not settings.schedule(done.assignment).due:
        console.print("The worksheet shows due dates, which count once course.toml has a `due`.")
    counted = {student: credit.counted for student, credit in done.credits.items()}
    timeless = [s for s, a in counted.items() if not a.time and a.platform != "canvas"]
    if timeless and settings.schedule(done.assignment).due:
        show_names("No time is known, so never counted as late", timeless)
        if counted[timeless[0]].platform == "moodle":
            console.print(
                "Moodle's times are in its grading worksheet: give a fresh one as --roster."
            )
