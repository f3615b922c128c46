"""One module for each command. Its `run` takes the parsed arguments and returns the exit status."""

from rich.console import Console

# Students' names and file names are printed, so nothing may be read as markup.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
