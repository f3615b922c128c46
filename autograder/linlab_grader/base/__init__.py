"""Plumbing that knows nothing of courses: errors, files, zips, tables, times and the terminal."""
