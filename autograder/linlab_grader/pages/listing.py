"""Name, in the terminal, the students or rows that need the instructor."""

from collections.abc import Iterable

from linlab_grader.terminal import console, printable


def show_list(title: str, lines: Iterable[str]) -> None:
    if listed := list(lines):
        console.print(f"{title} ({len(listed)}):", style="bold")
        console.print("\n".join(printable(f"  {line}") for line in listed))
