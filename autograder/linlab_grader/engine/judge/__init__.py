"""Award marks, outside the student's process."""
