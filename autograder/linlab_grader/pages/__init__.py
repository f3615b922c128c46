"""Self-contained pages for students, markers and the instructor. None holds a script."""
