"""Self-contained pages for students, markers and the instructor. Only a marker's has a script."""
