"""One run of `collect`. All is checked and kept before submitted/ is changed."""

from dataclasses import dataclass, field
from pathlib import Path

from linlab_grader.course import Course
from linlab_grader.errors import CourseError
from linlab_grader.origins import Origin, write_origins
from linlab_grader.platforms.archive import entries_of, refuse_oversize
from linlab_grader.platforms.counting import Credit, choose, credits_for, origin_of, utc_time
from linlab_grader.platforms.downloads import Expected, sort_out
from linlab_grader.platforms.gradefiles import GradeFile, read_grade_file
from linlab_grader.platforms.keeping import Keeper, add_worksheet_times
from linlab_grader.platforms.ledger import Attempt, attempts_folder, read_ledger, write_ledger
from linlab_grader.platforms.matching import Matcher, Sender
from linlab_grader.platforms.people import Person, comparable, participant_key, squashed
from linlab_grader.platforms.placing import Placer
from linlab_grader.platforms.roster import read_roster, write_roster
from linlab_grader.platforms.unpacking import admitted


@dataclass(frozen=True)
class Request:
    download: Path | None = None
    roster: Path | None = None
    teams: Path | None = None
    matches: list[tuple[str, str]] = field(default_factory=list)
    uses: list[tuple[str, str]] = field(default_factory=list)
    undo: bool = False


class Collection:
    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.ledger = read_ledger(course, assignment)
        self.roster = read_roster(course, [assignment])
        self.keeper = Keeper(self.ledger, attempts_folder(course, assignment))
        self.placer = Placer(course, assignment, self.ledger)
        self.platform = ""
        self.downloaded: list[Attempt] = []
        self.skipped: list[str] = []
        self.doubts: list[str] = []
        self.senders: list[Sender] = []
        self.credits: dict[str, Credit] = {}
        self.origins: dict[str, Origin] = {}

    def run(self, request: Request) -> None:
        sheet = read_grade_file(request.roster, self.assignment) if request.roster else None
        teams = read_grade_file(request.teams, self.assignment) if request.teams else None
        if request.download:
            self._keep(request.download, sheet)
        elif request.undo:
            raise CourseError("--undo needs the download that was collected by mistake.")
        for attempt in self.downloaded:
            attempt.undone = request.undo
        if not self.ledger.attempts and not sheet:
            raise CourseError(f"Nothing has been collected for {self.assignment}. Name a download.")
        matcher = Matcher(self.roster, self.ledger, self.assignment)
        if sheet:
            self._enrol(sheet)
        if teams:
            if not self.roster.is_given:
                self.roster.enrol([line.person for line in teams.lines if line.person.keys])
            matcher.set_teams(teams)
        for entry, names in request.matches:
            matcher.settle(entry, [name.strip() for name in names.split(",") if name.strip()])
        self.senders = matcher.senders()
        for student, number in request.uses:
            choose(self.ledger, credits_for(self.senders, self.ledger), student, number)
        self.credits = credits_for(self.senders, self.ledger)
        self._require_zone()
        self._apply()

    def _keep(self, path: Path, sheet: GradeFile | None) -> None:
        course, here = self.course, path.resolve()
        if any(
            own.is_relative_to(here)
            for own in (course.state, course.submitted(self.assignment, "x"))
        ):
            raise CourseError(f"{path} is the course's own folder. Name the platform's download.")
        known = self.roster.aliases() | {
            comparable(key)
            for line in (sheet.lines if sheet else [])
            for key in line.person.keys.values()
        }
        source = course.source(self.assignment)
        expected = Expected(
            self.assignment,
            [self.assignment, *course.assignments()],
            [file.name for file in source.iterdir()],
            lambda name: comparable(name) in known,
        )
        with entries_of(path) as entries:
            download = sort_out(entries, expected)
            if not download.parcels:
                raise CourseError(
                    f"{path} holds no student's work. It should be a platform's download, or "
                    "have a folder or a notebook for each student."
                )
            wanted = [piece for _, parcel in download.parcels for piece in admitted(parcel)[0]]
            refuse_oversize(path, [piece.entry for piece in wanted])
            self.downloaded = [self.keeper.keep(*parcel) for parcel in download.parcels]
        self.platform, self.skipped = download.platform, download.skipped

    def _enrol(self, sheet: GradeFile) -> None:
        key = participant_key(self.assignment)
        sent = [attempt for attempt in self.ledger.live if attempt.platform == "moodle"]
        groups = {sheet.cell(line, "team") for line in sheet.lines}
        teams = {squashed(a.name) for a in sent} & {squashed(g) for g in groups if g}
        numbers = {line.person.keys.get(key) for line in sheet.lines}
        is_ours = bool(teams or numbers & {attempt.key for attempt in sent})
        if sheet.platform == "moodle" and sent and not is_ours:
            self.doubts.append(
                f"{sheet.table.path} is another assignment's: it gave names, no times"
            )
            for line in sheet.lines:
                line.person.keys.pop(key, None)
        # A worksheet under blind marking names nobody.
        lines = [line for line in sheet.lines if _is_named(line.person, key)]
        students = self.roster.enrol([line.person for line in lines])
        if sheet.platform == "moodle" and is_ours:
            self.doubts += add_worksheet_times(sheet, key, self.ledger, self.downloaded)
            found: dict[str, list[str]] = {}
            for line, student in zip(lines, students, strict=True):
                if squashed(team := sheet.cell(line, "team")) in teams:
                    found.setdefault(team, []).append(student)
            self.ledger.teams |= found

    def _require_zone(self) -> None:
        settings = self.course.settings
        if settings.schedule(self.assignment).due and self.lacks_zone():
            raise CourseError(
                "The platform's times have no zone, so they cannot be set against the deadline. "
                'Put the zone that it shows you in course.toml: timezone = "Europe/London"'
            )

    def lacks_zone(self) -> bool:
        counted = (credit.counted for credit in self.credits.values())
        return any(a.time and not utc_time(a, self.course.settings) for a in counted)

    def _apply(self) -> None:
        """Each step can be taken again, so the next run finishes what a killed one began."""
        course, assignment, ledger = self.course, self.assignment, self.ledger
        placer = self.placer
        ledger.unmatched = [sender.label for sender in self.senders if sender.question]
        ledger.placed = dict.fromkeys(self.credits, "") | ledger.placed
        ledger.unfinished = True
        write_roster(course, self.roster)
        write_ledger(course, assignment, ledger)
        former = sorted(ledger.placed.keys() - self.credits.keys())
        for student in former:
            placer.withdraw(student, self._heir(student))
        placed = {s: credit for s, credit in self.credits.items() if placer.place(credit)}
        if former:
            placer.forget(former, self.roster)
            write_roster(course, self.roster)
        self.origins = {
            s: origin_of(credit, self.roster.people.get(s, Person()), assignment, course.settings)
            for s, credit in placed.items()
        }
        write_origins(course, assignment, self.origins)
        ledger.placed = {student: credit.counted.digest for student, credit in placed.items()}
        ledger.unfinished = False
        write_ledger(course, assignment, ledger)

    def _heir(self, student: str) -> str | None:
        """The one student who has just been given the work that `student` had."""
        placed = self.ledger.placed
        heirs = [
            heir
            for heir, credit in self.credits.items()
            if not placed[heir] and any(a.digest == placed[student] for a in credit.attempts)
        ]
        return heirs[0] if len(heirs) == 1 else None


def _is_named(person: Person, participant: str) -> bool:
    has_name = person.name and not any(map(str.isdecimal, person.name))
    return bool(person.keys.keys() - {participant} or (person.keys and has_name))
