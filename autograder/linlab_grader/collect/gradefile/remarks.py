"""Tell the rows of students from totals, subheadings and footers, which also fill an id's cell."""

from collections import Counter

from linlab_grader.base.table import Row


def remarks_among(rows: list[tuple[Row, list[str]]]) -> set[int]:
    """The numbers of the rows that are about nobody. Each row comes with the ids in it."""
    remarks = {row.number for row, _ in rows if row.is_summary}
    rest = [(row, ids) for row, ids in rows if ids and row.number not in remarks]
    weights = Counter[int]()
    for row, ids in rest:
        weights[_wordiness(ids)] += len(row.filled)
    usual = max(sorted(weights), key=weights.__getitem__, default=0)
    remarks |= {r.number for r, ids in rest if len(r.filled) == 1 and _wordiness(ids) > usual}
    rest = [(row, ids) for row, ids in rest if row.number not in remarks]
    while len(rest) > 1 and (_wordiness(rest[-1][1]) > usual or _ends_on_a_stray_word(rest)):
        remarks.add(rest.pop()[0].number)
    return remarks


def _wordiness(ids: list[str]) -> int:
    """0 for `aquill`, 1 for `Ada Quill`, and 2 for `Exported 2 Jan 2027`."""
    if not all(" " in id for id in ids):
        return 0
    return 2 if any(map(str.isdecimal, "".join(ids))) else 1


def _ends_on_a_stray_word(rows: list[tuple[Row, list[str]]]) -> bool:
    """`Confidential` could be a user name, unless it stands apart or no other id is a word."""
    *others, (last, _) = rows
    if len(last.filled) > 1 or not last.filled[0].isalpha():
        return False
    stands_apart = last.number > others[-1][0].number + 1
    is_unlike = not any(id.isalpha() for _, ids in others for id in ids)
    return all(len(row.filled) > 1 for row, _ in others) and (stands_apart or is_unlike)
