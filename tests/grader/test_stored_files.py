"""linlab's own JSON files are all read in one way, and fail in one way."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linlab_grader.assignment.results import GroupMark, Mark, Result
from linlab_grader.base.stored import Damaged, read_json, write_json
from linlab_grader.collect.ledger import Ledger

text = st.text(st.characters(), max_size=5)  # with halves of surrogate pairs, as in file names
points = st.floats(0, 100)
groups = st.lists(st.builds(GroupMark, text, st.booleans(), points), max_size=2)
marks = st.builds(Mark, text, text, text, st.none() | points, points, text, groups=groups)
outdated = st.lists(st.tuples(text, text, points), max_size=2)


@given(st.builds(Result, text, st.lists(marks, max_size=2), st.lists(text), outdated=outdated))
def test_a_result_comes_back_as_it_was(tmp_path_factory, result):
    path = tmp_path_factory.getbasetemp() / "result.json"
    write_json(path, result)
    assert read_json(path, Result) == result


@pytest.mark.parametrize("content", [b"", b'{"attempts": [', b"[]", b'{"attempts": [{}]}', b"\xff"])
def test_damage_is_named_with_the_way_back(tmp_path, content):
    (path := tmp_path / "ledger.json").write_bytes(content)
    with pytest.raises(Damaged, match="ledger.json is damaged.*Restore it from a backup"):
        read_json(path, Ledger)
