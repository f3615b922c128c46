"""Print to the instructor's terminal, where students' names and file names must stay text."""

from rich.console import Console

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def printable(text: str) -> str:
    """A terminal obeys control characters."""
    return "".join(character if character.isprintable() else "?" for character in text)
