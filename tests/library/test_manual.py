"""The manual's examples run, and it names everything public."""

import re
from pathlib import Path

import linlab

MANUAL = (Path(__file__).parents[2] / "docs/library.md").read_text(encoding="utf-8")


def test_examples_run():
    examples = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    assert examples
    exec("\n".join(examples), {})


def test_every_public_name_is_described():
    assert [name for name in linlab.__all__ if f"`{name}" not in MANUAL] == []
