"""Tell a notebook from other files, whatever it was named."""

import re

# Jupyter writes the cells first, and Colab the format.
_OPENING = re.compile(rb'.{0,7}\{\s*"(cells|nbformat|nbformat_minor|metadata)"', re.DOTALL)


def is_notebook(name: str, content: bytes) -> bool:
    """A browser may save a notebook as NAME.json or NAME.txt, and a person with no ending."""
    return ".ipynb" in name.lower() or bool(_OPENING.match(content) and b'"cell_type"' in content)
