"""Students who handed in the very same files."""

from collections import defaultdict
from collections.abc import Iterator

from linlab_grader.alike.answers import is_long
from linlab_grader.alike.class_work import ClassAnswers
from linlab_grader.alike.closeness import FEW
from linlab_grader.alike.likeness import CERTAIN, Likeness
from linlab_grader.alike.tokens import Passage
from linlab_grader.base.files import digest
from linlab_grader.records.store import TIMESTAMP, Store


def same_files(store: Store, students: list[str], work: list[ClassAnswers]) -> Iterator[Likeness]:
    """By content, since a platform adds a time to each submission and may rename its files."""
    groups = defaultdict(list)
    for student in students:
        files = store.submission(student)
        contents = (digest({"": content}) for name, content in files.items() if name != TIMESTAMP)
        groups[frozenset(contents)].append(student)
    for group in (group for group in groups.values() if group[1:]):
        answers = [each.by_student[group[0]] for each in work if group[0] in each.by_student]
        # A blank handout is the same for all, and so may be one with only short right answers.
        if answers and (len(group) <= FEW or any(map(is_long, answers))):
            longest = max(answers, key=lambda answer: (not answer.is_code, len(answer.text)))
            sides: tuple[Passage, ...] = longest, longest
            yield Likeness(tuple(group), "", "identical files", 2 * CERTAIN, sides)
