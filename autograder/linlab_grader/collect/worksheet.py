"""What Moodle's grading worksheet says of a download: its senders' groups, times and deadlines."""

from linlab_grader.collect.deadlines import take_deadlines, time_in
from linlab_grader.collect.gradefile.layouts import GradeFile, StudentRow
from linlab_grader.collect.ledger import Attempt, Ledger, oldest_first
from linlab_grader.records.people import by_spelling, participant_key, squashed
from linlab_grader.records.roster import Roster


class Worksheet:
    def __init__(self, file: GradeFile, assignment: str, ledger: Ledger) -> None:
        self._file, self._ledger, self._key = file, ledger, participant_key(assignment)
        self._sent: dict[str, list[Attempt]] = {}
        for attempt in (a for a in ledger.live if a.platform == "moodle"):
            self._sent.setdefault(attempt.key, []).append(attempt)
        # Moodle numbers groups and people separately, so only the name tells them apart.
        people = {(line.participant, squashed(line.person.name)) for line in file.lines}
        names = [(sent[-1].name, number) for number, sent in self._sent.items()]
        others = [(name, n) for name, n in names if (n, squashed(name)) not in people]
        groups = {squashed(group) for line in file.lines for group in file.groups(line) if group}
        self._team_names = {n: squashed(name) for name, n in others if squashed(name) in groups}
        self._teams = by_spelling((name, n) for n, name in self._team_names.items())

    def enrol(self, roster: Roster, downloaded: list[Attempt]) -> list[str]:
        """Add its students, teams and times. Returns where it disagrees with the download."""
        lines = self._file.lines
        if self._sent and not self._team_names and not any(map(self._sender, lines)):
            for line in lines:
                line.person.keys.pop(self._key, None)
            roster.enrol([line.person for line in lines if self._is_named(line)])
            return [f"{self._file.table.path} is another assignment's: it gave names, no times"]
        for person in roster.people.values():  # a group that was taken for a student
            if not person.listed and person.keys.get(self._key) in self._team_names:
                del person.keys[self._key]
        named, teams = list(filter(self._is_named, lines)), dict[str, list[str]]()
        for line, student in zip(named, roster.enrol([n.person for n in named]), strict=True):
            if group := self._group(line):
                teams.setdefault(group, []).append(student)
        self._ledger.teams |= teams
        fresh = {attempt.key: attempt for attempt in downloaded}
        doubts = [doubt for line in lines for doubt in self._add_time(line, fresh)]
        return doubts + take_deadlines(self._ledger, self._file)

    def _group(self, line: StudentRow) -> str:
        """Empty unless the student's group has handed something in."""
        return next((g for g in self._file.groups(line) if squashed(g) in self._teams), "")

    def _sender(self, line: StudentRow) -> str:
        if group := self._group(line):
            return self._teams[squashed(group)]
        number = line.participant
        return number if number in self._sent and number not in self._team_names else ""

    def _is_named(self, line: StudentRow) -> bool:
        """A worksheet under blind marking names nobody."""
        person = line.person
        has_name = person.name and not any(map(str.isdecimal, person.name))
        return bool(person.keys.keys() - {self._key} or (person.keys and has_name))

    def _add_time(self, line: StudentRow, fresh: dict[str, Attempt]) -> list[str]:
        """Moodle's times are for the download that was made with the worksheet."""
        number = self._sender(line)
        if not number or not (time := time_in(self._file, line, self._file.cell(line, "time"))):
            return []
        sent, doubts = oldest_first(self._sent[number]), []
        attempt = fresh.get(number, sent[-1])
        if not attempt.time and all(time != other.time for other in sent):
            attempt.time = time
        elif not attempt.time or time > max(other.time for other in sent):
            doubts.append(f"{line.label}: the worksheet's time, {time}, is for other files")
        if self._file.cell(line, "status").startswith("Draft"):
            doubts.append(f"{line.label}: Moodle has this as a draft. It counts all the same")
        return doubts
