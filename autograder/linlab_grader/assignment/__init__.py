"""One assignment, built from source/: what students get, and the plan by which it is graded."""
