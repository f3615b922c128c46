"""The list under `**Rubric.**` in a model answer, as data."""

import re
from dataclasses import dataclass, field

from rapidfuzz.fuzz import token_sort_ratio

_HEADING = re.compile(r"^\*\*Rubric[.:]?\*\*[.:]?", re.MULTILINE | re.IGNORECASE)
# A list item runs on over indented lines, and over any text up to a blank line or the next item.
_BULLET = r"(?:[-*+]|\d+[.)])[ \t]+"
_ITEM = re.compile(rf"^{_BULLET}(.*(?:\n+[ \t]+\S.*|\n(?!{_BULLET}|#|===)\S.*)*)", re.MULTILINE)
_WORTH = re.compile(r"([-−+]?\d*[.,]?\d+) ?(?:points?|pts?|marks?) ?[:.–—] ?(.+)", re.IGNORECASE)
_DELIMITER = re.compile(r"^(###|===) (BEGIN|END) (SOLUTION|MARK SCHEME).*$", re.MULTILINE)
_MUCH_THE_SAME = 60  # of 100


@dataclass(frozen=True)
class Criterion:
    points: float
    text: str


@dataclass(frozen=True)
class Rubric:
    model: str = ""  # the cell's text above the rubric
    guidance: str = ""  # what the rubric says besides its items
    criteria: list[Criterion] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join([self.guidance, *(criterion.text for criterion in self.criteria)])


def read_rubric(source: str, is_code: bool = False) -> Rubric:
    """If any item lacks its points, the whole rubric stays prose, so that none is lost unseen."""
    source = _DELIMITER.sub("", source)
    text = re.sub(r"(?m)^[ \t]*# ?", "", source) if is_code else source
    if not (heading := _HEADING.search(text)):
        return Rubric(source.strip())
    above = source.split("\n")[: text.count("\n", 0, heading.start())]
    model, below = "\n".join(above).strip(), text[heading.end() :]
    items = [_WORTH.fullmatch(" ".join(item.split())) for item in _ITEM.findall(below)]
    if not all(items):
        return Rubric(model, below.strip())
    criteria = [
        Criterion(float(item[1].replace("−", "-").replace(",", ".")), item[2])
        for item in filter(None, items)
    ]
    return Rubric(model, _ITEM.sub("", below).strip(), criteria)


def earlier_places(old: list[Criterion], new: list[Criterion]) -> list[int] | None:
    """For each new item, its place in `old`. None if a marker of `old` did not judge them all.

    Items may be moved, removed or reworded. One that is added, split or merged is a new question.
    """
    places, left = dict[int, int](), list(range(len(old)))
    for n, criterion in enumerate(new):
        if same := [o for o in left if old[o].text == criterion.text]:
            places[n] = left.pop(left.index(same[0]))
    reworded = [n for n in range(len(new)) if n not in places]
    if reworded and len(reworded) != len(left):
        return None
    for n in reworded:
        likeness, best = max((token_sort_ratio(old[o].text, new[n].text), o) for o in left)
        places[n] = best if likeness >= _MUCH_THE_SAME else n
    if sorted(places[n] for n in reworded) != (left if reworded else []):
        return None
    return [places[n] for n in range(len(new))]
