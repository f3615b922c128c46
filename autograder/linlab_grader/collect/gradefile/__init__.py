"""Read a grade file or roster: layouts finds its students, and columns its grades."""
