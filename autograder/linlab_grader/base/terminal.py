"""Print to the instructor's terminal, where students' names and file names must stay text."""

from collections.abc import Iterable

from rich.console import Console

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def printable(text: str) -> str:
    """A terminal obeys control characters."""
    return "".join(character if character.isprintable() else "?" for character in text)


def show_list(title: str, lines: Iterable[str]) -> None:
    if listed := list(lines):
        console.print(printable(f"{title}:"), style="bold")
        console.out("\n".join(printable(f"  {line}") for line in listed))


def show_names(title: str, names: Iterable[str]) -> None:
    if listed := list(names):
        console.out(printable(f"{title} ({len(listed)}): {', '.join(listed)}"))
