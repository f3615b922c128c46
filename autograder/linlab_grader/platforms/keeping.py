"""Put a download's attempts into the ledger, each of them once."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from linlab_grader.errors import CourseError, Unreadable
from linlab_grader.files import digest, replacing, write_files
from linlab_grader.platforms.downloads import Piece
from linlab_grader.platforms.gradefiles import GradeFile
from linlab_grader.platforms.ledger import Attempt, Ledger, oldest_first
from linlab_grader.platforms.people import safe_id
from linlab_grader.platforms.times import read_time
from linlab_grader.platforms.unpacking import admitted, unpack
from linlab_grader.store import TIMESTAMP, timestamp_in


@dataclass
class Keeper:
    ledger: Ledger
    folder: Path
    added: int = 0

    def __post_init__(self) -> None:
        self._known = {_identity(attempt): attempt for attempt in self.ledger.attempts}

    def keep(self, platform: str, parcel: list[Piece]) -> Attempt:
        pieces, refusals = admitted(parcel)
        pieces, stamped = _without_nbgraders_time(pieces)
        files, label = unpack(pieces, refusals), parcel[0].label
        content = digest(files)
        new = Attempt(
            *(platform, label.key, label.name, content),
            folder=f"{safe_id(label.key)}-{content[:12]}",
            notebooks=sum(".ipynb" in name or name.endswith(".zip") for name in files),
            time=label.time or stamped,
            serial=max(piece.label.serial for piece in parcel),
            zipped=max(piece.entry.zipped for piece in parcel),
            prefix=max(parcel, key=lambda p: (".ipynb" in p.name, p.label.serial)).label.prefix,
            notes=refusals,
        )
        if not (self.folder / new.folder).is_dir():
            with replacing(self.folder / new.folder) as draft:
                write_files(draft, files)
        attempt = self._known.setdefault(_identity(new), new)
        if attempt is new:
            self.ledger.attempts.append(new)
            self.added += 1
        if not new.zipped or new.zipped >= attempt.flagged:  # an extension lifts Canvas's flag
            attempt.late = any(piece.label.late for piece in parcel)
            attempt.flagged = new.zipped or attempt.flagged
        return attempt


def _identity(attempt: Attempt) -> tuple[object, ...]:
    time = "" if attempt.platform == "moodle" else attempt.time  # which comes from the worksheet
    return *attempt.sender, attempt.digest, attempt.serial, time


def _without_nbgraders_time(pieces: list[Piece]) -> tuple[list[Piece], str]:
    """Only in nbgrader's own layout, STUDENT/ASSIGNMENT/, is timestamp.txt not the student's."""
    for piece in pieces:
        if piece.from_nbgrader and piece.name == TIMESTAMP:
            with suppress(Unreadable):
                if time := timestamp_in({TIMESTAMP: piece.entry.read()}, as_nbgrader=False):
                    return [other for other in pieces if other is not piece], f"{time}+00:00"
    return pieces, ""


def add_worksheet_times(
    sheet: GradeFile, key: str, ledger: Ledger, downloaded: list[Attempt]
) -> list[str]:
    """Moodle's times are for the download made with the worksheet. Gives what does not agree."""
    senders: dict[str, list[Attempt]] = {}
    for attempt in oldest_first([a for a in ledger.live if a.platform == "moodle"]):
        senders.setdefault(attempt.key, []).append(attempt)
    fresh, doubts = {attempt.key: attempt for attempt in downloaded}, []
    for line in sheet.lines:
        number, written = line.person.keys.get(key, ""), sheet.cell(line, "time")
        if number not in senders:
            number = _team_number(sheet.cell(line, "team"), senders)
        if not number or written in ("", "-"):
            continue
        try:
            time = read_time(written).isoformat(" ")
        except ValueError as error:
            place = f"{sheet.table.path}, row {line.row.number}"
            raise CourseError(f"{place}: {error}. Download the worksheet again.") from error
        attempt = fresh.get(number, senders[number][-1])
        if not attempt.time and all(time != other.time for other in senders[number]):
            attempt.time = time
        elif not attempt.time or time > max(other.time for other in senders[number]):
            doubts.append(f"{line.label}: the worksheet's time, {time}, is for other files")
        if sheet.cell(line, "status").startswith("Draft"):
            doubts.append(f"{line.label}: Moodle has this as a draft. It counts all the same")
    return doubts


def _team_number(team: str, senders: dict[str, list[Attempt]]) -> str:
    return next((key for key, sent in senders.items() if team and sent[0].name == team), "")
