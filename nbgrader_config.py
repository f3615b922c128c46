"""Makes nbgrader's own commands, and its formgrader, use linlab's engine."""

c = get_config()

c.GenerateAssignment.exporter_class = "linlab_grader.nbgrader_steps.Release"
c.Autograde.exporter_class = "linlab_grader.nbgrader_steps.Grade"
c.GenerateFeedback.exporter_class = "linlab_grader.nbgrader_steps.Feedback"

# The formgrader offers Release and Collect, on a JupyterHub, once both of these are set.
# The folder must exist, and every student must be able to read and write it.
# c.CourseDirectory.course_id = "stat201"
# c.Exchange.root = "/srv/nbgrader/exchange"
