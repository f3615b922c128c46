"""What a course keeps about its students: the gradebook, their results and the roster."""
