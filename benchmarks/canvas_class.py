"""A Canvas download and grade file for a simulated class."""

import csv
import zipfile
from pathlib import Path


def write_canvas_class(
    folder: Path, assignment: str, notebooks: dict[str, bytes], points: float = 20
) -> tuple[Path, Path]:
    """Give the zip and the grade file. Collected together, each student keeps their id."""
    folder.mkdir(parents=True, exist_ok=True)
    download, grades = folder / "submissions.zip", folder / "canvas-grades.csv"
    title = assignment.replace("_", " ").capitalize()
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{title} (88123)"],
        ["    Points Possible", "", "", "", "", f"{points:.2f}"],
    ]
    with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
        for user, (student, notebook) in enumerate(notebooks.items(), 40_001):
            name = "".join(filter(str.isalnum, student.lower()))
            archive.writestr(
                f"invented{name}_{user}_{9_900_000 + user}_{assignment}.ipynb", notebook
            )
            rows.append([f"Invented, {student}", str(user), f"S{user}", student, "LEC01", ""])
    with grades.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return download, grades
