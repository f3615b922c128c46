"""Makes nbgrader's own commands, and its formgrader, use linlab's engine."""

from nbgrader.preprocessors import ClearOutput

from linlab_grader.nbgrader_steps import GradeConfined, PrepareLesson

c = get_config()

# checks.py holds the hidden cases and must never be copied out of source/.
c.CourseDirectory.ignore = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback", "checks.py"]

c.GenerateAssignment.preprocessors.prepend([PrepareLesson])

# GradeConfined repairs the submitted notebook itself, so nothing else need be cleaned first.
c.Autograde.sanitize_preprocessors = [ClearOutput]
c.Autograde.autograde_preprocessors = [GradeConfined]
