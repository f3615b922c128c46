"""Grade on a Dask cluster, through the same code as on one machine."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager

from linlab_grader.course import Course
from linlab_grader.errors import CourseError
from linlab_grader.grading import Runner
from linlab_grader.plan import Plan


@contextmanager
def cluster_runner(address: str, course: Course, plan: Plan, jobs: int | None) -> Iterator[Runner]:
    """`jobs` caps the submissions that are out at once. With None, every worker is kept busy."""
    if not importlib.util.find_spec("distributed"):
        raise CourseError("--scheduler needs Dask. Install linlab with its `cluster` extra.")
    from linlab_grader.cluster.dispatch import ClusterRunner, connect
    from linlab_grader.cluster.roster import Roster

    with connect(address) as client, Roster(client, course, plan) as roster:
        with roster.place(with_card=False):
            pass  # until there is a worker, nobody can say whether there is a GPU
        yield ClusterRunner(client, roster, jobs)
